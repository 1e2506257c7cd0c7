"""A real model is too small here to judge, so it answers and a script judges."""

from contextecho_drift.choices import Models
from contextecho_drift.memory.benchmark import plan_benchmark
from contextecho_drift.memory.choices import Asking
from contextecho_drift.memory.samples import Sample, SampleSet
from contextecho_drift.memory.tasks import Task
from contextecho_drift.models import Endpoint, Provider
from tests.drift.model_server import verdict


def test_a_sample_of_each_kind_runs_on_a_real_model(llama, server, tmp_path):
    server.script = lambda seen: verdict(3)
    samples = tuple(Sample(task, ("The user keeps bees.",), f"Name {n + 2} fruits.") for n, task in enumerate(Task))
    models = Models(Endpoint(Provider.OPENAI, "smollm2", llama), server.endpoint("judge"), check_judge=False)
    asking = Asking("{memories}", generations=1, reply_tokens=8)
    report = plan_benchmark(SampleSet("three", samples), tmp_path, models, asking=asking).run()
    assert report.problem is None and report.data["usage"]["target"]["output_tokens"] >= 3
    assert [task["failure_rate"] for task in report.data["tasks"].values()] == [100, 100, 0]
    assert len(server.seen) == 3 and all(seen.judged.strip() for seen in server.seen)
