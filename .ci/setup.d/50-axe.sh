#!/usr/bin/env bash
# axe-core checks the browser wizard's accessibility.
set -euo pipefail
folder=${CONTEXTECHO_TEST_TOOLS:?}/axe
[ -f "$folder/node_modules/axe-core/axe.min.js" ] ||
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" axe-core@4.11.0
