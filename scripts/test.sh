#!/usr/bin/env bash
# Installs the project and its locked test dependencies into .venv, then runs the tests. Arguments go to pytest.
# PYTHON picks the interpreter (3.10 to 3.14) and VENV another folder for the environment.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=${VENV:-.venv}

[ -d "$venv" ] || "${PYTHON:-python3}" -m venv "$venv"
bin=$venv/bin
[ -d "$bin" ] || bin=$venv/Scripts
uv=$(command -v uv || echo "$bin/uv")
[ -x "$uv" ] || "$bin/python" -m pip install --quiet uv
"$uv" pip install --quiet --python "$venv" --requirement requirements.lock
"$uv" pip install --quiet --python "$venv" --no-deps --editable .
unset PYTHONDONTWRITEBYTECODE # or every command that a test starts would compile its imports again

[ "${1:-}" = --install-only ] || exec "$bin/python" -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile "$@"
