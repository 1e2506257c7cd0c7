"""Has `datasets` load the traces, and Harbor validate the ATIF, of the sessions in some folders. Both run offline.

    python benchmarks/compatibility/export_formats.py DATASETS_PYTHON HARBOR_PYTHON FOLDER...

The first is a Python with `datasets` and `teich` installed, and the second one with `harbor`.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

LOAD = """import datasets, sys
datasets.disable_progress_bars()
rows = datasets.load_dataset(sys.argv[1], split="train")
print(len(rows))"""
VALIDATE = """import pathlib, sys
from harbor.utils.trajectory_validator import TrajectoryValidator
print(sum(TrajectoryValidator().validate(path) for path in pathlib.Path(sys.argv[1]).iterdir()))"""


def main(datasets_python: str, harbor_python: str, *folders: str) -> int:
    faults = 0
    with tempfile.TemporaryDirectory() as home:
        offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HARBOR_TELEMETRY": "0", "HF_HOME": home}
        env = os.environ | offline | {"HOME": home}

        def run(*command: str) -> str:
            return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout

        for wanted, python, check in (("traces", datasets_python, LOAD), ("atif", harbor_python, VALIDATE)):
            out = str(Path(home) / wanted)
            export = (sys.executable, "-m", "contextecho_donate", "export", *folders, "--format", wanted, "--out", out)
            written, accepted = len(json.loads(run(*export, "--json"))["sessions"]), int(run(python, "-c", check, out))
            print(f"{wanted}: {accepted} of {written} sessions accepted")
            faults += written != accepted
    return faults


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
