"""leakbench's larger sets of stories, in this process: a command for each would load the name model each time."""

import importlib

import pytest

from contextecho_redaction import redact_file
from tests.redaction.test_names import model  # noqa: F401 - a fixture
from tests.support import ROOT

tomllib = pytest.importorskip("tomllib", reason="the benchmark needs Python 3.11")
BENCH = ROOT / "benchmarks" / "leakbench"
SETS = [path for path in sorted(BENCH.glob("cases/stories/*.toml")) if path.stem != "one_of_each_kind"]
STORIES = {f"{path.stem}/{name}": one for path in SETS for name, one in tomllib.loads(path.read_text("utf-8")).items()}


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_a_story_holds(story, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    stories = importlib.import_module("stories")

    def redact(source):
        (tmp_path / "in").write_bytes(source)
        result = redact_file(tmp_path / "in", tmp_path / "out")
        texts = [stories.text_of(line) for line in result.path.read_text("utf-8").splitlines()]
        return not result.report.passed, texts, [one.text.casefold() for one in result.report.suspects[:10]]

    monkeypatch.setattr(stories, "redact", redact)
    assert list(stories.faults(story)) == []
