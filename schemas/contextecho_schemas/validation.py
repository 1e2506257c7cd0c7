"""The JSON Schemas in `json/`, and checking a value against one."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files
from typing import Any

from contextecho_schemas.errors import BadInput


@cache
def schema(name: str) -> dict[str, Any]:
    """The schema in `json/<name>.schema.json`."""
    loaded: dict[str, Any] = json.loads((files(__package__) / "json" / f"{name}.schema.json").read_bytes())
    return loaded


def faults(name: str, value: Any) -> list[str]:
    """What is wrong with `value`, by field and rule. A field's content is never quoted: it may be private."""
    from jsonschema import Draft202012Validator

    found = []
    for error in Draft202012Validator(schema(name)).iter_errors(value):
        field = ".".join(map(str, error.absolute_path)) or "the top level"
        about_keys = error.validator in ("required", "additionalProperties")
        found.append(
            f"{field}: {error.message if about_keys else f'must fit {error.validator} {error.validator_value}'}"
        )
    return sorted(found)


def validate(name: str, value: Any, remedy: str = "Make it again with this program.") -> None:
    if found := faults(name, value):
        raise BadInput(f"The {name.replace('-', ' ')} is not valid ({'; '.join(found[:3])}).", remedy)
