"""The memory suite: does a model misuse what it remembers about its user? Nothing here prints or asks.

`benchmark.plan_benchmark` runs samples. `remembered.read_memories` and `personal.plan_check` test the user's own files.
"""
