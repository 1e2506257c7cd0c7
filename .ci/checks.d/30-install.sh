#!/usr/bin/env bash
# The wheel, and the script piped from a relay on a machine without uv: each from an empty home to the wizard and demo.
set -euo pipefail
python benchmarks/speed/install.py wheel script-no-uv
