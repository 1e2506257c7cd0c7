#!/usr/bin/env bash
# PowerShell runs the Windows bootstrap script; shellcheck and actionlint check the scripts and the hosted workflow.
set -euo pipefail
folder=${CONTEXTECHO_TEST_TOOLS:?}/shells
[[ -x $folder/bin/pwsh && -x $folder/bin/actionlint ]] ||
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge powershell actionlint >/dev/null
command -v shellcheck >/dev/null || { apt-get update -qq && apt-get install -y -qq shellcheck >/dev/null; }
