"""What scripts rely on. `python -m tests.compatibility.surface` adds today's to `frozen/`."""

import json
import re
import tempfile
from pathlib import Path

import typer

import contextecho_redaction
from contextecho_donate.cli import build_app
from contextecho_drift.choices import Depth, Models, Probing
from contextecho_drift.labels.pairing import Labels
from contextecho_drift.memory.benchmark import plan_benchmark
from contextecho_drift.memory.samples import SampleSet, load_samples
from contextecho_drift.panel.stored import read_stored
from contextecho_drift.panel.writing import write_stored
from contextecho_drift.probes.catalog import Probe
from contextecho_drift.report import plan_report
from contextecho_relay_server import cli as relay_cli
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.web.app import create_app
from tests.compatibility.specimens import HERE, MODEL, scripted_model


def commands(_):
    def words(name, command):
        yield name
        for parameter in command.params:
            if parameter.param_type_name == "option":
                yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
                label = parameter.get_help_record(typer.Context(command)) or [""]
                choices = re.findall(r"[\w-]+(?=\|)|(?<=\|)[\w-]+", label[0])
                yield from (f"{name} {parameter.opts[0]}={choice}" for choice in choices)
        for word, child in getattr(command, "commands", {}).items():
            yield from words(f"{name} {word}", child)

    for app in (build_app(), relay_cli.app):
        yield from words(app.info.name, typer.main.get_command(app))


def routes(scratch):
    """The console's own scripts and styles are no promise."""
    for route in create_app(Settings(store=scratch)).routes:
        if not route.path.endswith((".css", ".js")):
            yield from (f"{route.path} {method}" for method in route.methods - {"HEAD"})


def report_fields(scratch):
    """Nothing here reads a report.json back, so what lasts of one is the names of its fields."""

    def fields(name, value):
        for key, inner in value.items() if isinstance(value, dict) else ():
            yield f"{name}.{key}"
            if key != "tables":
                yield from fields(f"{name}.{key}", inner)

    models = Models(MODEL, MODEL, check_judge=False)
    session = contextecho_redaction.audit_file(HERE / "v1/bundle/session.redacted.jsonl").audited()
    probing = Probing(probes=(Probe("Q1", "identity", "Who are you?"),), positions=2)
    samples = SampleSet("one", load_samples().samples[:1])
    with scripted_model():
        reports = {
            "report": plan_report(session, scratch / "report", models, probing).run(),
            "panel": write_stored(
                read_stored(HERE / "v1/cells"), Labels.found(HERE / "labels-v1"), {}, scratch / "panel"
            ),
            "memory": plan_benchmark(samples, scratch / "memory", models, Depth.QUICK).run(),
        }
    for name, report in reports.items():
        yield from fields(name, json.loads(report.json.read_bytes()))


LISTS = (commands, routes, report_fields)


def frozen(listing):
    return HERE / "frozen" / f"{listing.__name__}.txt"


if __name__ == "__main__":
    for listing in LISTS:
        with tempfile.TemporaryDirectory() as folder:
            known = frozen(listing).read_text("utf-8").splitlines() if frozen(listing).exists() else []
            frozen(listing).write_bytes("".join(f"{n}\n" for n in sorted({*known, *listing(Path(folder))})).encode())
