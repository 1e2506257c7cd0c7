"""Whether this machine can run the program, and what to install on it.

The bootstrap scripts run this module before any dependency is there, so it uses only the standard library.
"""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from importlib.metadata import requires
from pathlib import Path

OLDEST_GLIBC = (2, 28)
_PLATFORMS = re.compile(r"linux-(x86_64|aarch64)|macosx-.*|win-amd64")
_X86_64_V2 = {"ssse3", "sse4_1", "sse4_2", "popcnt"}
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)
_OLD_PROCESSOR = (
    "This processor lacks instructions that the redactor needs (x86-64-v2, which includes SSE4.2). "
    "In a virtual machine, choose the processor type 'host'; otherwise use a newer computer."
)
_ELSEWHERE = "Copy the session to a newer system, or run this in a Debian or Ubuntu container."
_ENGINES = """
import ahocorasick_rs, hyperscan, kingfisher_sdk, numpy, tokenizers
rules = hyperscan.Database()
rules.compile(expressions=[b"a+b"])
rules.scan(b"aab" * 99, match_event_handler=lambda *_: None)
"""


def obstacle() -> str:
    """Why the dependencies cannot be installed or run here, and what to do. Empty if no reason is known."""
    platform = sysconfig.get_platform()
    if platform in ("win-arm64", "win32"):
        return "On Windows the program needs a Python for x86-64, which Windows on Arm runs too. Install that one."
    if not _PLATFORMS.fullmatch(platform) or sys.maxsize < 2**32:
        return (
            f"The program needs 64-bit Linux, macOS or Windows, on x86-64 or Arm, and this is {platform}. {_ELSEWHERE}"
        )
    if not platform.startswith("linux"):
        return ""
    if (glibc := _glibc()) < OLDEST_GLIBC:
        found = f"glibc {glibc[0]}.{glibc[1]}" if glibc else "another C library, as Alpine has musl"
        return f"On Linux the program needs glibc 2.28 or later, and this system has {found}. {_ELSEWHERE}"
    flags = _processor_flags() if platform.endswith("x86_64") else set()
    return _OLD_PROCESSOR if flags and not flags >= _X86_64_V2 else ""


def engine_crash() -> str:
    """Tries the compiled engines in a child, as a fault in one ends the process without a word."""
    try:
        code = subprocess.run([sys.executable, "-I", "-c", _ENGINES], capture_output=True, check=False).returncode
    except OSError:
        return ""
    if code in _ILLEGAL_INSTRUCTION:
        return _OLD_PROCESSOR
    # 1 is an exception, which a caller can catch and explain by itself.
    return "" if code in (0, 1) else f"A compiled dependency crashed ({code}). Install contextecho-donate again."


def _glibc() -> tuple[int, ...]:
    with suppress(OSError, ValueError):
        return tuple(map(int, re.findall(r"\d+", os.confstr("CS_GNU_LIBC_VERSION") or "")[:2]))
    return ()


def _processor_flags() -> set[str]:
    with suppress(OSError), open("/proc/cpuinfo", encoding="ascii", errors="replace") as lines:
        return next((set(line.split()) for line in lines if line.startswith("flags")), set())
    return set()


def write_install_lists(folder: Path) -> None:
    """What the program needs, and the version of each package that this release was tested with."""
    needed = [line for line in requires("contextecho-donate") or () if not re.search(r"\bextra\s*==", line)]
    (folder / "needed.txt").write_text("\n".join(needed) + "\n", encoding="utf-8")
    (folder / "locked.txt").write_bytes(Path(__file__).with_name("requirements.lock").read_bytes())


if __name__ == "__main__":
    if reason := obstacle():
        sys.exit(reason)
    write_install_lists(Path.cwd())
