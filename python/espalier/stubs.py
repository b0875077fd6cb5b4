"""Prints step_methods.pyi, the types of the methods that are made from the catalog."""

import textwrap
from inspect import Parameter

from .schedule import catalog
from .steps import signature_of
from .views import StepInfo

HEAD = """\
# The steps of the catalog. After changing that, run:
#     PYTHONPATH=build/python python3 -m espalier.stubs >python/espalier/step_methods.pyi

from collections.abc import Iterable
from typing import Literal

from .results import Verdict
from .tree import Node
from .views import Array, Statement


class StepMethods:
    def apply(self, step: str, force: bool = ...) -> Verdict: ...
"""
WIDTH = 100


def declaration(step: StepInfo) -> str:
    parts = ["self"]
    for parameter in list(signature_of(step).parameters.values())[1:]:
        if parameter.kind == Parameter.KEYWORD_ONLY and not parts[-1].startswith("*"):
            parts.append("*")
        star = "*" if parameter.kind == Parameter.VAR_POSITIONAL else ""
        default = "" if parameter.default is Parameter.empty else " = ..."
        parts.append(f"{star}{parameter.name}: {parameter.annotation}{default}")
    line = f"    def {step.method}({', '.join(parts)}) -> Verdict: ...\n"
    if len(line) <= WIDTH:
        return line
    inner = textwrap.indent(",\n".join(parts), 8 * " ")
    return f"    def {step.method}(\n{inner},\n    ) -> Verdict: ...\n"


def stub() -> str:
    return HEAD + "".join("\n" + declaration(step) for step in catalog())


if __name__ == "__main__":
    print(stub(), end="")
