#!/usr/bin/env bash
# PostgreSQL's programs. The relay's tests start a private server from them, and stop it again.
set -euo pipefail
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
  { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql >/dev/null; }
