"""Every package's top-level names, with their parameters, methods and fields, one a line.

It imports nothing else of the tests, so any release's Python can run it: it then prints that release's lines.
"""

import ast
import dis
import enum
import importlib
import inspect
import re
from inspect import Parameter

PACKAGES = ("schemas", "discovery", "redaction", "consent", "relay_client", "drift", "donate", "relay_server")
_USED_BY_SYNTAX = (
    "__call__",
    "__iter__",
    "__len__",
    "__getitem__",
    "__contains__",
    "__enter__",
    "__exit__",
    "__bool__",
)


def lines():
    for package in (importlib.import_module(f"contextecho_{name}") for name in PACKAGES):
        for name in getattr(package, "__all__", ()):
            yield from describe(f"{package.__name__}.{name}", getattr(package, name))


def describe(name, value):
    yield name
    if inspect.isfunction(value):
        yield name + _parameters(value)
    elif inspect.isclass(value) and _ours(value):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-1] if _matters(base))
        if issubclass(value, enum.Enum):
            yield from (f"{name}.{member.name} = {_literal(member.value)}" for member in value)
        elif inspect.isfunction(value.__init__) and not getattr(value, "_is_protocol", False):
            yield name + _parameters(value.__init__, skip=1)
        for member in sorted(_members(value)):
            yield f"{name}.{member}"
            found = inspect.getattr_static(value, member, None)
            if isinstance(found, classmethod | staticmethod):
                yield f"{name}.{member}{_parameters(getattr(value, member))}"
            elif inspect.isfunction(found):
                yield f"{name}.{member}{_parameters(found, skip=1)}"


def _ours(kind):
    return kind.__module__.startswith("contextecho_")


def _matters(base):
    return not base.__name__.startswith("_") and (_ours(base) or base in (str, Exception))


def _members(kind):
    """Methods, properties, fields, and what `__init__` sets."""
    names = set()
    for owner in filter(_ours, kind.__mro__):
        names |= {*vars(owner), *inspect.get_annotations(owner)}
        if code := getattr(vars(owner).get("__init__"), "__code__", None):
            names |= {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"}
    return {name for name in names if not name.startswith("_") or name in _USED_BY_SYNTAX}


class _Shown(str):
    __repr__ = str.__str__


def _literal(value):
    """A plain value as it is written. Any other is `...`, which stands for whatever it is."""
    return repr(value) if value is None or type(value) in (bool, int, float, str, bytes) or value == () else "..."


def _parameters(function, skip=0):
    bare = [
        Parameter(p.name, p.kind, default=p.default if p.default is p.empty else _Shown(_literal(p.default)))
        for p in list(inspect.signature(function).parameters.values())[skip:]
    ]
    return str(inspect.Signature(bare))


def broken(released, today):
    """The released lines that a program can no longer count on."""
    today = set(today)
    calls = dict(filter(None, map(_call, today)))

    def kept(line):
        if line in today:
            return True
        call = _call(line)
        return bool(call) and call[0] in calls and _accepts(calls[call[0]], call[1])

    return [line for line in released if not kept(line)]


def _call(line):
    found = re.fullmatch(r"([\w.]+)(\(.*\))", line)
    return found and (found[1], ast.parse(f"def f{found[2]}: pass").body[0].args)


def _accepts(new, old):
    """Whether every call that fitted `old` fits `new`, and means the same."""
    before, now = _defaults(old), _defaults(new)
    positions = [[p.arg for p in (*args.posonlyargs, *args.args)] for args in (old, new)]
    by_name = {p.arg for p in (*new.args, *new.kwonlyargs)}
    return (
        positions[1][: len(positions[0])] == positions[0]
        and all(p.arg in by_name for p in (*old.args, *old.kwonlyargs))
        and all(default is not None or name in before for name, default in now.items())
        and all(default in (None, now[name]) or (default == "..." and now[name]) for name, default in before.items())
        and (not old.vararg or (new.vararg and positions[0] == positions[1]))
        and (not old.kwarg or new.kwarg)
    )


def _defaults(args):
    """Each parameter's default as text, or None if it has none."""
    positional = (*args.posonlyargs, *args.args)
    defaults = (*[None] * (len(positional) - len(args.defaults)), *args.defaults, *args.kw_defaults)
    return {p.arg: d and ast.unparse(d) for p, d in zip((*positional, *args.kwonlyargs), defaults, strict=True)}


if __name__ == "__main__":
    print("\n".join(sorted(set(lines()))))
