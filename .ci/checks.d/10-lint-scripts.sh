#!/usr/bin/env bash
set -euo pipefail
shellcheck .ci/run .ci/*.sh .ci/*.d/*.sh scripts/*.sh
"${CONTEXTECHO_TEST_TOOLS:?}/shells/bin/actionlint" .github/workflows/*.yml
