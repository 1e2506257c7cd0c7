import pytest

from contextecho_redaction import Options, redact_file
from tests.support import read_jsonl, write_jsonl


@pytest.fixture
def redact(tmp_path):
    """Redact records through files, as the command does. Gives the result and the records written."""

    def run(records, **options):
        result = redact_file(write_jsonl(tmp_path / "in.jsonl", records), tmp_path / "out.jsonl", Options(**options))
        return result, read_jsonl(result.path) if result.report.passed else []

    return run
