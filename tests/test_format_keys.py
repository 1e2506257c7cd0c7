import runpy

from tests.support import ROOT

check = runpy.run_path(str(ROOT / "scripts" / "check_format_keys.py"))


def test_the_check_sees_a_formats_key_outside_its_adapter(tmp_path):
    (package := tmp_path / "drift" / "contextecho_drift").mkdir(parents=True)
    (package / "a.py").write_text('"""Mentions parentUuid."""\nx = r["toolUseResult"]\ny = "response_item"\nz = "type"')
    (package / "a.js").write_text("if (record.isSidechain) {}")
    faults = check["misplaced"](tmp_path, check["format_keys"](ROOT))
    assert sorted(fault.split()[1] for fault in faults) == ["isSidechain", "response_item", "toolUseResult"]
