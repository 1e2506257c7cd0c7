"""Runs a command for its time and memory. Linux and macOS."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from typing import Any


def measured(command: Iterable[object], **how: Any) -> tuple[float, float]:
    """Seconds, and the largest process's peak in MB. `how` is for `Popen`. Exits if the command fails."""
    words, began = list(map(str, command)), time.perf_counter()
    with subprocess.Popen(words, **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | how) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
