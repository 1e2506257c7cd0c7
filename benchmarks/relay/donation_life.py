#!/usr/bin/env python3
"""Runs the tests' state machine of two donors, a maintainer and a relay at length."""

import argparse
import gc
import io
import math
import os
import sys
import tempfile
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1, help="of the first round; each further one has the next")
    parser.add_argument("--failures", type=int, default=5, help="how many end the run")
    parser.add_argument("--minutes", type=float, default=math.inf, help="after which no further round starts")
    args, failures, start = parser.parse_args(), 0, time.perf_counter()
    sys.path.insert(0, str(Path(__file__).parents[2]))
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        from tests.relay_server import life_machine

        gc.freeze()
        for seed in count(args.seed):
            try:
                with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                    life_machine.run(seed, examples=4, steps=60)
            except Exception:
                failures += 1
                print(f"Seed {seed} failed.\n{traceback.format_exc(-5)}")
            print(f"Seed {seed}: {life_machine.steps_taken()} steps, {time.process_time():.0f} s of CPU", flush=True)
            late = time.perf_counter() - start > 60 * args.minutes
            if late or life_machine.steps_taken() >= args.steps or failures >= args.failures:
                break
    print(*(f"{number:7} {what}" for what, number in sorted(life_machine.Life.tally.items())), sep="\n")
    print(f"Failures: {failures}. Time: {time.perf_counter() - start:.0f} s.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
