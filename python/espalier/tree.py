"""Schedule trees."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from . import _native
from .figure import Figure
from .options import encoded


@dataclass(frozen=True, repr=False)
class Node:
    """A node of a schedule tree as it was when it was asked for. A step takes it as an argument.

    `type` is "region", "loop", "statement", or one of isl's: "band", "sequence", "mark" and so on.
    Loops and statements have a `name`. `target` is how a step names the node, and `isl` has its
    sets or functions. `tileable` counts the loops from here that can be tiled together, if there
    are two or more. `marks` are those that steps have set, such as "parallel".
    """

    # to_python.h relies on this order.
    type: str
    name: str
    target: str
    path: str
    text: str
    isl: str
    line: int
    statements: list[str]
    can_be_parallel: bool
    tileable: int
    reduction: str
    marks: list[str]
    children: list[Node]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each before its children."""
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def loops(self) -> list[Node]:
        """The loops at or below this node, in the order of walk()."""
        return [node for node in self.walk() if node.type == "loop"]

    def figure(self) -> Figure:
        """This node and all below it, as a diagram."""
        return Figure(_native.draw(self._for_drawing()))

    def _for_drawing(self) -> dict[str, object]:
        fields: dict[str, object] = {
            name: encoded(getattr(self, name))
            for name in ("type", "target", "text", "isl", "reduction")
        }
        return fields | {
            "statements": [encoded(name) for name in self.statements],
            "can_be_parallel": self.can_be_parallel,
            "tileable": self.tileable,
            "marks": self.marks,
            "children": [child._for_drawing() for child in self.children],
        }

    def __str__(self) -> str:
        own = self.text + (f"  [{', '.join(self.marks)}]" if self.marks else "")
        return "\n  ".join([own] + [str(child).replace("\n", "\n  ") for child in self.children])

    def __repr__(self) -> str:
        return f"<{self.type} {self.target}>"

    def _repr_svg_(self) -> str:
        return self.figure()._repr_svg_()

    def _repr_html_(self) -> str:
        return self.figure()._repr_html_()
