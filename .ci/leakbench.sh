#!/usr/bin/env bash
# The outside checks of redaction, with the name model where a case names a person. They need Python 3.11 or later.
set -euo pipefail
bench=benchmarks/leakbench
texts=$bench/cases/texts
rules_only="contextecho-donate redact {src} --out {dst} --scrub {scrub} --no-name-model"
{
  for seed in 1 2 3 4 5; do
    echo "$bench/leakbench.py --verbose --seed $seed $texts/passwords.toml --command '$rules_only'"
    echo "$bench/leakbench.py --verbose --seed $seed $texts/basics.toml"
  done
  for seed in 1 2; do
    echo "$bench/leakbench.py --verbose --seed $seed $texts/chat.toml --command '$rules_only'"
  done
  echo "$bench/leakbench.py --verbose $texts/people.toml --command '$rules_only'"
  for cases in labels_and_look_alikes other_syntaxes harmless unusual_forms everyday_values stacks layouts; do
    echo "$bench/leakbench.py --verbose $texts/$cases.toml"
  done
  for cases in split_token common_oddities rare_oddities; do
    echo "$bench/oddfiles.py --verbose $bench/cases/files/$cases.py"
  done
  echo "$bench/stories.py"
  if [ -d ../shared/transcripts ]; then echo "$bench/realfiles.py ../shared/transcripts"; fi
} | tac | xargs -P 2 -L 1 python | grep -v -E ' 0 of [0-9]+$| ok$'
