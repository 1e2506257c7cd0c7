#!/usr/bin/env bash
# Rewrites requirements.lock: one pinned set for every system and Python version. Pass --upgrade to move the pins.
# The extra `harbor` is left out: it is a large program, which brings its own choice of versions.
set -euo pipefail
cd "$(dirname "$0")/.."
uv pip compile pyproject.toml --quiet --universal --python-version 3.10 --extra relay --group dev --no-annotate \
  --custom-compile-command scripts/lock.sh --output-file requirements.lock "$@"
