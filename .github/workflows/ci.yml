name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Run the demo from the shell script
        run: CONTEXTECHO_DONATE_SPEC=$PWD bash -s -- --demo --yes < scripts/run-donate.sh
      - name: Run the demo from the PowerShell script
        if: runner.os == 'Windows'
        shell: powershell
        run: .\scripts\run-donate.ps1 --demo --yes
      - name: Test
        run: PYTHON=python scripts/test.sh -q

  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: |
          python -m pip install uv
          scripts/test.sh --install-only
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - run: ruff check . && ruff format --check .
      - run: mypy
      - run: lint-imports
      - run: shellcheck .ci/run .ci/*.sh .ci/*.d/*.sh scripts/*.sh
      - run: scripts/check_wheels.sh
      - run: python benchmarks/speed/install.py wheel script pipx pwsh
