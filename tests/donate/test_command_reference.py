import runpy

from tests.support import ROOT


def test_the_command_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "command_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run: python scripts/command_reference.py"
