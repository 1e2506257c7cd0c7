#!/usr/bin/env bash
# The outside checks of redaction, with the name model where a case names a person. They need Python 3.11 or later.
set -euo pipefail
bench=benchmarks/leakbench
rules_only="contextecho-donate redact {src} --out {dst} --scrub {scrub} --no-name-model"
{
  for seed in 1 2 3 4 5; do
    echo "$bench/leakbench.py --verbose --seed $seed $bench/passwords.toml --command '$rules_only'"
  done
  for cases in open outside fresh harmless; do echo "$bench/leakbench.py --verbose $bench/$cases.toml"; done
  for cases in outside_odd odd_cases; do echo "$bench/oddfiles.py --verbose $bench/$cases.py"; done
  echo "$bench/stories.py"
  if [ -n "${CONTEXTECHO_TEST_ALL:-}" ]; then
    for seed in 2 3 4 5; do echo "$bench/leakbench.py --verbose --seed $seed"; done
    for cases in hard likely stacks layouts; do echo "$bench/leakbench.py --verbose $bench/$cases.toml"; done
    echo "$bench/oddfiles.py --verbose $bench/more_odd_cases.py"
  fi
  if [ -d ../shared/transcripts ]; then echo "$bench/realfiles.py ../shared/transcripts"; fi
} | tac | xargs -P 2 -L 1 python | grep -v -E ' 0 of [0-9]+$| ok$'
