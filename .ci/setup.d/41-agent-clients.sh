#!/usr/bin/env bash
# The real Claude Code and Codex clients, which the tests aim at a stand-in server on loopback.
set -euo pipefail
folder=${CONTEXTECHO_TEST_TOOLS:?}/agent-clients
[[ -x $folder/node_modules/.bin/claude && -x $folder/node_modules/.bin/codex ]] ||
  npm install --silent --no-audit --no-fund --prefix "$folder" @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
