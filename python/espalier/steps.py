"""Makes each step of the catalog a method."""

import inspect
import numbers
from collections.abc import Callable, Iterable
from inspect import Parameter

from .errors import Error
from .results import Verdict
from .step_methods import StepMethods
from .tree import Node
from .views import Array, Statement, StepArgument, StepInfo

# What a method takes for each kind of argument. Any other kind is a string.
ANNOTATIONS = {
    "loop": "str | Node",
    "statement": "str | Node | Statement",
    "loop-or-statement": "str | Node | Statement",
    "node": "str | Node | Statement",
    "array": "str | Array",
    "group": "str | Iterable[str | Node | Statement]",
    "integer": "int",
    "switch": "bool",
    "expression": "str | int",
}
# Only these kinds may hold spaces, as they take the rest of the step.
SPACIOUS = ("condition", "isl", "text")


def signature_of(step: StepInfo) -> inspect.Signature:
    """The signature of a step's method."""
    parameters = [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
    for argument in step.arguments:
        annotation = ANNOTATIONS.get(argument.kind, "str")
        if argument.choices:
            annotation = f"Literal{argument.choices!r}"
        if argument.repeats:
            parameter = Parameter(argument.name, Parameter.VAR_POSITIONAL, annotation=annotation)
        else:
            parameter = Parameter(
                argument.name, Parameter.POSITIONAL_OR_KEYWORD,
                default=Parameter.empty if argument.required else None,
                annotation=annotation + ("" if argument.required else " | None"))
        parameters.append(parameter)
    parameters.append(Parameter("force", Parameter.KEYWORD_ONLY, default=False, annotation="bool"))
    return inspect.Signature(parameters, return_annotation="Verdict")


def word_for(argument: StepArgument, value: object) -> str:
    """A value as the text of a step has it."""
    kind = argument.kind
    if isinstance(value, bool):
        if kind == "switch":
            return "on" if value else "off"
    elif isinstance(value, numbers.Integral):
        if kind in ("integer", "expression"):
            return str(int(value))
    elif isinstance(value, Node):
        return value.target
    elif isinstance(value, (Statement, Array)):
        return value.name
    elif isinstance(value, str):
        word = "".join(value.split()) if kind in ("expression", "group") else value
        # An empty word, or two, would move the arguments that follow.
        if len(word.split()) == 1 or (word.strip() and kind in SPACIOUS):
            return word
    elif kind == "group" and isinstance(value, Iterable):
        return word_for(argument, ",".join(word_for(argument, member) for member in value))
    raise TypeError(f"{value!r} will not do for {argument.name}")


def method_for(step: StepInfo) -> Callable[..., Verdict]:
    signature = signature_of(step)

    def method(self: StepMethods, *arguments: object, **named: object) -> Verdict:
        words = [step.verb]
        try:
            given = signature.bind(self, *arguments, **named).arguments
            for argument in step.arguments:
                value = given.get(argument.name)
                if argument.repeats:
                    words += [word_for(argument, one) for one in value or ()]
                elif value is not None or argument.required:
                    words.append(word_for(argument, value))
        except TypeError as error:
            raise Error(f"{step.method}: {error}. The step is: {step.usage}") from None
        return self.apply(" ".join(words), force=given.get("force", False))

    method.__name__ = step.method
    method.__qualname__ = f"Schedule.{step.method}"
    method.__doc__ = f"{step.usage}\n\n{step.help}"
    setattr(method, "__signature__", signature)
    return method


def add_methods(catalog: list[StepInfo]) -> None:
    for step in catalog:
        setattr(StepMethods, step.method, method_for(step))
