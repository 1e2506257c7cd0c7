#!/usr/bin/env bash
set -euo pipefail
command -v tmux >/dev/null || { apt-get update -qq && apt-get install -y -qq tmux >/dev/null; }
