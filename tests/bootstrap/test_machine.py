"""Which machines are served, and what the others are told."""

import json
import os
import sys

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from typer.testing import CliRunner

from contextecho_donate import machine
from contextecho_donate.cli import build_app
from tests.support import ROOT

NEHALEM = {"flags", "sse2", "ssse3", "sse4_1", "sse4_2", "popcnt"}


@pytest.mark.parametrize(
    ("platform", "libc", "flags", "words"),
    [
        ("linux-x86_64", "glibc 2.28", NEHALEM, ""),
        ("linux-x86_64", "glibc 2.40", set(), ""),
        ("linux-aarch64", "glibc 2.36", {"flags"}, ""),
        ("macosx-11.0-arm64", None, set(), ""),
        ("win-amd64", None, set(), ""),
        ("linux-x86_64", "glibc 2.17", NEHALEM, "has glibc 2.17"),
        ("linux-x86_64", None, NEHALEM, "musl"),
        ("linux-x86_64", "glibc 2.36", {"flags", "sse2", "pni"}, "x86-64-v2"),
        ("linux-armv7l", "glibc 2.36", set(), "this is linux-armv7l"),
        ("win-arm64", None, set(), "a Python for x86-64"),
    ],
)
def test_a_machine_is_served_or_told_why_not(monkeypatch, platform, libc, flags, words):
    monkeypatch.setattr(machine.sysconfig, "get_platform", lambda: platform)
    monkeypatch.setattr(os, "confstr", lambda _: libc, raising=False)
    monkeypatch.setattr(machine, "_processor_flags", lambda: flags)
    assert words in machine.obstacle() if words else machine.obstacle() == ""


@pytest.mark.skipif(os.name == "nt", reason="the child is ended by a signal")
def test_doctor_survives_an_engine_that_dies_of_an_illegal_instruction(monkeypatch):
    monkeypatch.setattr(machine, "_ENGINES", "import signal; signal.raise_signal(signal.SIGILL)")
    done = CliRunner().invoke(build_app(), ["doctor", "--json"])
    _, system = json.loads(done.stdout)
    assert (done.exit_code, system["state"]) == (1, "broken") and "x86-64-v2" in system["detail"]


def test_the_trial_of_the_engines_runs_to_its_end_here():
    exec(machine._ENGINES, {})


def test_every_dependency_of_a_donor_has_a_locked_version_that_fits(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "__file__", str(ROOT / "machine.py"))  # the build puts the lock beside it
    machine.write_install_lists(tmp_path)
    needed, locked = (
        [Requirement(line) for line in (tmp_path / name).read_text().splitlines() if not line.startswith("#")]
        for name in ("needed.txt", "locked.txt")
    )
    pins = {pin.name: str(pin.specifier)[2:] for pin in locked if not pin.marker or pin.marker.evaluate()}
    here = {canonicalize_name(one.name): one.specifier for one in needed if not one.marker or one.marker.evaluate()}
    assert "hyperscan" in here and "pyarrow" not in here and ("tomli" in here) == (sys.version_info < (3, 11))
    assert [name for name, wanted in here.items() if pins[name] not in wanted] == []
