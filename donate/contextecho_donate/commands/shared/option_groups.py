"""Options that several commands have are declared once, as the fields of a dataclass."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from inspect import Parameter, Signature, signature
from typing import Any, get_type_hints


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer wants one flat list of parameters. Each whose type is a dataclass stands for that class's fields."""
    own = _parameters(command)
    groups: dict[str, Any] = {one.name: one.annotation for one in own if is_dataclass(one.annotation)}
    flat = [field for one in own for field in (_parameters(groups[one.name]) if one.name in groups else [one])]

    def run(**given: Any) -> None:
        made = {
            name: group(**{f.name: given.pop(f.name) for f in _parameters(group)}) for name, group in groups.items()
        }
        command(**given, **made)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    return run


@cache
def _parameters(of: Callable[..., Any]) -> list[Parameter]:
    hints = get_type_hints(of, include_extras=True)
    given = signature(of).parameters.values()
    return [one.replace(kind=Parameter.KEYWORD_ONLY, annotation=hints[one.name]) for one in given]
