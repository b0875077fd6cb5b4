"""Pictures that a notebook shows."""

import html
from dataclasses import dataclass, field


def readable(text: str) -> str:
    """The text with a stand-in for each byte of a source that was not UTF-8."""
    return text.encode("utf-8", "replace").decode()


def escaped(text: str) -> str:
    """The text as it can stand in HTML."""
    return html.escape(readable(text))


@dataclass(frozen=True)
class Figure:
    """A picture. A notebook draws it, and `svg` is the text of a file."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return readable(self.svg)

    def _repr_html_(self) -> str:
        # An XML declaration has no place inside a page.
        element = readable(self.svg[self.svg.index("<svg"):])
        return f'<div style="overflow-x: auto">{element}</div>'
