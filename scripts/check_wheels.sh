#!/usr/bin/env bash
# Resolves the locked dependencies from wheels alone for each supported system and Python, so that no donor needs a compiler.
set -euo pipefail
cd "$(dirname "$0")/.."
for system in {aarch64,x86_64}-apple-darwin {aarch64,x86_64}-manylinux_2_28 x86_64-pc-windows-msvc; do
  for python in 3.10 3.11 3.12 3.13 3.14; do
    uv pip compile pyproject.toml --quiet --extra relay --constraint requirements.lock --only-binary :all: \
      --python-platform "$system" --python-version "$python" >/dev/null
    echo "ok $system $python"
  done
done
