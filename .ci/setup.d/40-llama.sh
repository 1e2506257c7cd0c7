#!/usr/bin/env bash
# llama.cpp's server and a 135M-parameter chat model: a real model for the drift and memory tests.
set -euo pipefail
tools=${CONTEXTECHO_TEST_TOOLS:?}
[ -x "$tools/llama/bin/llama-server" ] ||
  micromamba create --quiet --yes --prefix "$tools/llama" --channel conda-forge 'llama.cpp=*=cpu*' >/dev/null
[ -f "$tools/smollm2-135m.gguf" ] ||
  HF_HUB_DISABLE_TELEMETRY=1 python "$(dirname "$0")/../../scripts/make_test_model.py" \
    HuggingFaceTB/SmolLM2-135M-Instruct "$tools/smollm2-135m.gguf"
