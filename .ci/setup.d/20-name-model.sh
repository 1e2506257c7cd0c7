#!/usr/bin/env bash
set -euo pipefail
contextecho-donate setup
