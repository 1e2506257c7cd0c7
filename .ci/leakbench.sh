#!/usr/bin/env bash
# The outside checks of redaction, with the name model where a case names a person. They need Python 3.11 or later.
set -euo pipefail
bench=benchmarks/leakbench
rules_only="contextecho-donate redact {src} --out {dst} --scrub {scrub} --no-name-model"
{
  for seed in 1 2 3 4 5; do
    echo "$bench/leakbench.py --verbose --seed $seed $bench/passwords.toml --command '$rules_only'"
    echo "$bench/leakbench.py --verbose --seed $seed $bench/open.toml"
  done
  for cases in outside fresh harmless hard likely stacks layouts; do
    echo "$bench/leakbench.py --verbose $bench/$cases.toml"
  done
  for cases in outside_odd odd_cases more_odd_cases; do echo "$bench/oddfiles.py --verbose $bench/$cases.py"; done
  echo "$bench/stories.py"
  if [ -d ../shared/transcripts ]; then echo "$bench/realfiles.py ../shared/transcripts"; fi
} | tac | xargs -P 2 -L 1 python | grep -v -E ' 0 of [0-9]+$| ok$'
