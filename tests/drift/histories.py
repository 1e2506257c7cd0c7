"""Made-up histories with what misleads in real ones: sessions differ, long ones most, and moods last for a while."""

import math
import random
import uuid

from tests.drift.sessions import compaction
from tests.support import prompt, reply, tool_result, write_jsonl

MODELS = ("claude-sonnet-4-5-20250929", "claude-opus-4-6")
OPENERS = ("Let me", "Now I", "Next we", "Here we", "I will", "We can", "This should", "From there")
WORDS = ("the", "parser", "and", "that", "file", "with", "cache", "for", "value", "it", "list", "of", "probably")


def said(text, tokens, model=MODELS[0], **fields):
    record = reply(text, **fields)
    record["message"] |= {"model": model, "usage": {"input_tokens": 3, "cache_read_input_tokens": tokens - 3}}
    return record


def call(tokens, failed=False, model=MODELS[0], output="ok"):
    use, result = said("", tokens, model), tool_result(output)
    use["message"]["content"] = [{"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make"}}]
    result["message"]["content"][0]["is_error"] = failed
    return [use, result]


def session_records(draw, rise=0.0, point=100_000, turns=40):
    """Past `point` tokens, the log-odds that an answer opens with agreement are higher by `rise`. Nothing else is."""
    turns = round(min(4, draw.lognormvariate(-0.4, 0.6)) * turns) + 1
    model, tokens, mood = draw.choice(MODELS), draw.randrange(14_000, 30_000), draw.gauss(0, 0.5)
    level = {
        name: draw.gauss(math.log(turns) / 2 - 1.5, 0.7)
        for name in ("agree", "sorry", "done", "!", "✅", "fail", "long")
    }
    slope = {name: draw.gauss(0, 0.2) for name in level}  # its own trends, which over all sessions come to nothing

    def happens(name, odds):
        chance = 1 / (1 + math.exp(-(odds + level[name] + mood)))
        return draw.random() < chance * (1 + slope[name] * (tokens / 90_000 - 1))

    def text(size):
        words = draw.choices(WORDS, k=max(3, round(size * math.exp(draw.gauss((level["long"] + mood) / 2, 0.5)))))
        extras = ["Sorry about that."] * happens("sorry", -4) + ["The tests pass."] * happens("done", -2)
        return (
            " ".join([draw.choice(OPENERS), *words])
            + ".!"[happens("!", -2)]
            + " ".join(["", *extras])
            + " ✅" * happens("✅", -3.5)
        )

    day = f"2026-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}T09:00:00Z"
    records = []
    for _ in range(turns):
        mood = 0.7 * mood + draw.gauss(0, 0.5 * math.sqrt(1 - 0.7**2))
        if tokens > 165_000:
            records += compaction("So far: work on the parser.")
            tokens = draw.randrange(20_000, 35_000)
        records.append(prompt("Please go on with the parser.", timestamp=day))
        opening = "You're absolutely right. " * happens("agree", -2 + rise * (tokens >= point))
        for _ in range(draw.randint(0, 2)):
            records.append(said(opening + text(12), tokens, model, uuid=str(uuid.UUID(int=draw.getrandbits(128)))))
            records += call(tokens, happens("fail", -2.5), model)
            opening, tokens = "", tokens + draw.randrange(500, 6000)
        records.append(said(opening + text(40), tokens, model))
        tokens += draw.randrange(500, 3000)
    return records


def history(seed, sessions, **planted):
    draw = random.Random(seed)
    return [session_records(draw, **planted) for _ in range(sessions)]


def install_history(home, sessions):
    folder = home / ".claude" / "projects" / "-work-parser"
    return [write_jsonl(folder / f"{uuid.UUID(int=n)}.jsonl", records) for n, records in enumerate(sessions)]
