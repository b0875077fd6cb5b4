"""A transformed region as a Python function."""

import numbers
import sys
from dataclasses import dataclass
from typing import Any

from . import _native
from .errors import Error

# The kinds of element, by the codes that the buffer protocol has for them.
KINDS = {"?": "bool", **dict.fromkeys("bhilqn", "int"), **dict.fromkeys("BHILQN", "uint"),
         **dict.fromkeys("efdg", "float"), **dict.fromkeys(("Zf", "Zd", "Zg"), "complex")}
NATIVE_ORDERS = "@=^" + ("<" if sys.byteorder == "little" else ">!")


@dataclass(frozen=True)
class KernelParameter:
    """A number, with the `rank` 0, or an array. `dtype` is NumPy's name for its type.

    Unless an array is `checked`, you must see to it that its subscripts stay inside it, as in C.
    They depend on data and `check_indices` is off, or a called function computes them.
    """

    # to_python.h relies on this order.
    name: str
    declaration: str
    dtype: str
    rank: int
    written: bool
    checked: bool


def dtype_of(array: memoryview) -> str:
    kind = KINDS.get(array.format.lstrip(NATIVE_ORDERS))
    if kind is None:
        return f"elements in the format {array.format!r}"
    return kind if kind == "bool" else f"{kind}{8 * array.itemsize}"


class Kernel:
    """What Schedule.compile() makes. Call it with an argument for each of its `parameters`.

    Arrays are NumPy's, or anything else with the buffer protocol, and are changed in place. The
    call returns a dict of the scalars that the region writes and that its function uses afterwards.
    It raises Error, before anything is written, if an array has the wrong type, shape or layout.
    Other Python threads run meanwhile.
    """

    def __init__(self, native: _native.Kernel, name: str) -> None:
        self._native = native
        self._name = name
        self.parameters: list[KernelParameter] = native.parameters()

    def __call__(self, /, *arguments: Any, **named: Any) -> dict[str, Any]:
        if named:
            arguments += self._in_order(named, self.parameters[len(arguments):])
        if len(arguments) != len(self.parameters):
            names = ", ".join(parameter.name for parameter in self.parameters)
            raise self._error(f"it takes the arguments ({names}), and got {len(arguments)}")
        return self._native.run(list(map(self._converted, self.parameters, arguments)))

    def _error(self, why: str) -> Error:
        return Error(f"cannot call {self._name}: {why}")

    def _in_order(self, named: dict[str, Any], rest: list[KernelParameter]) -> tuple[Any, ...]:
        names = [parameter.name for parameter in rest]
        if set(named) != set(names):
            raise self._error(f"the arguments left to name are ({', '.join(names)}), "
                              f"not ({', '.join(named)})")
        return tuple(named[name] for name in names)

    def _converted(self, parameter: KernelParameter, value: Any) -> object:
        if parameter.rank > 0:
            try:
                array = memoryview(value)
            except (TypeError, ValueError):
                raise self._error(f"{parameter.name} must be an array of {parameter.dtype}, "
                                  f"not {type(value).__name__}") from None
            if isinstance(value, numbers.Number) or array.suboffsets:
                raise self._error(f"{parameter.name} must be an array, not {value!r}")
            return array, dtype_of(array)
        # NumPy's bool and its arrays without dimensions are none of Python's kinds of number.
        if getattr(value, "shape", None) == () and not isinstance(value, numbers.Number):
            value = value.item()
        if isinstance(value, numbers.Integral):
            if not -2**63 <= int(value) < 2**64:
                raise self._error(f"{parameter.name} must fit in 64 bits")
            return int(value)
        if isinstance(value, numbers.Real):
            return float(value)
        if isinstance(value, numbers.Complex):
            return complex(value)
        raise self._error(f"{parameter.name} must be a number, not {type(value).__name__}")

    def __repr__(self) -> str:
        declarations = ", ".join(parameter.declaration for parameter in self.parameters)
        return f"<Kernel {self._name}({declarations})>"
