"""Checks the options of calls, and puts them as the native module takes them."""

import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from .errors import Error

Path = str | os.PathLike[str]
T = TypeVar("T")
Check = Callable[[str, object], T]


def encoded(value: str) -> bytes:
    """The bytes that the text was read from, which need not be UTF-8."""
    return value.encode("utf-8", "surrogateescape")


def wrong(name: str, wanted: str, value: object) -> Error:
    return Error(f"{name} must be {wanted}, not {value!r}")


def text(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise wrong(name, "a string", value)
    try:
        return encoded(value)
    except UnicodeEncodeError as error:
        raise Error(f"{name}: {error}") from None


def path(name: str, value: object) -> bytes:
    if not isinstance(value, (str, bytes, os.PathLike)) or b"\0" in os.fsencode(value):
        raise wrong(name, "the name of a file", value)
    return os.fsencode(value)


def integer_in(least: int, most: int) -> Check[int]:
    def check(name: str, value: object) -> int:
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise wrong(name, "an integer", value)
        if not least <= int(value) <= most:
            raise wrong(name, f"from {least} to {most}", value)
        return int(value)
    return check


def seconds(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1e9:
        raise wrong(name, "a number of seconds", value)
    return float(value)


def switch(name: str, value: object) -> bool:
    return bool(value)


def list_of(item: Check[T]) -> Check[list[T]]:
    def check(name: str, value: object) -> list[T]:
        if isinstance(value, (str, bytes, Mapping)) or not isinstance(value, Iterable):
            raise wrong(name, "a list", value)
        return [item(f"each of {name}", one) for one in value]
    return check


def dict_of(item: Check[T]) -> Check[dict[bytes, T]]:
    def check(name: str, value: object) -> dict[bytes, T]:
        if not isinstance(value, Mapping):
            raise wrong(name, "a dict", value)
        return {text(f"each key of {name}", key): item(f"{name}[{key!r}]", one)
                for key, one in value.items()}
    return check


def launchers(name: str, value: object) -> list[bytes]:
    return list_of(text)(name, [value] if isinstance(value, str) else value)


count = integer_in(0, 2**31 - 1)
sizes = dict_of(integer_in(-2**63, 2**63 - 1))

CHECKS: dict[str, Check[object]] = {
    **dict.fromkeys(("budget", "patience", "seconds", "time_limit"), seconds),
    **dict.fromkeys(("check_indices", "force", "reassociate", "verify_only", "via_ir"), switch),
    **dict.fromkeys(("compiler", "function", "text"), text),
    **dict.fromkeys(("extents", "sizes"), sizes),
    **dict.fromkeys(("line", "region"), count),
    "contents": dict_of(text),
    "flags": list_of(text),
    "on": launchers,
    "seed": integer_in(0, 2**32 - 1),
    "size_sets": list_of(sizes),
    "threads": integer_in(0, 4096),
}


def checked(**options: object) -> dict[str, object]:
    """Those of the options that are set. Raises Error if one has the wrong type."""
    return {name: CHECKS[name](name, value) for name, value in options.items() if value is not None}
