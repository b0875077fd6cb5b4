"""Verdicts and timings. to_python.h makes these records, with their fields in this order."""

from dataclasses import dataclass, field
from typing import Literal

from .figure import escaped


@dataclass(frozen=True)
class Instance:
    """One execution of a statement: `iteration` has a value for each of the `iterators`."""

    statement: str
    iterators: list[str]
    iteration: list[int]
    line: int

    def __str__(self) -> str:
        values = ", ".join(f"{name}={at}" for name, at in zip(self.iterators, self.iteration))
        return f"{self.statement}({values})"


@dataclass(frozen=True)
class Witness:
    """The smallest pair of instances that a schedule puts in the wrong order, or in none.

    Both touch `element` of `array` at the sizes `params`, and `source` comes first in the original.
    `loop` is where the order breaks, if a loop breaks it.
    """

    cause: Literal["reversed", "unordered", "overlap", "lost", "duplicated"]
    kind: Literal["flow", "anti", "output"]
    array: str
    element: list[int]
    params: dict[str, int]
    source: Instance
    sink: Instance
    loop: str


@dataclass(frozen=True)
class Verdict:
    """What the checker says of a step or a schedule. It is true unless it is refused.

    Each of the `repairs` is a list of legal steps that replaces the refused one. `legal_when` is a
    condition on the sizes, or "false". `notes` tell what an automatic step chose.
    """

    kind: Literal["legal", "illegal", "unknown", "unchecked"]
    reason: str
    legal_when: str
    repairs: list[list[str]]
    notes: list[str]
    witness: Witness | None

    @property
    def legal(self) -> bool:
        """Whether every dependence is kept, for all sizes."""
        return self.kind == "legal"

    @property
    def refused(self) -> bool:
        """Whether it is illegal, or the time limit passed before that was known."""
        return self.kind in ("illegal", "unknown")

    def __bool__(self) -> bool:
        return not self.refused

    def __str__(self) -> str:
        lines = [f"{self.kind}: {self.reason}" if self.reason else self.kind, *self.notes]
        return "\n".join(lines + ["Try: " + "; ".join(repair) for repair in self.repairs])

    def _repr_html_(self) -> str:
        return f"<pre>{escaped(str(self))}</pre>"


@dataclass(frozen=True)
class Measurement:
    """The transformed code beside the original. Unless it is `verified`, all times are 0.

    Times are medians. `speedup_low` and `speedup_high` are a 95% confidence interval.
    """

    verified: bool
    verification: str
    sizes: dict[str, int]
    threads: int
    machine: str
    original_seconds: float
    transformed_seconds: float
    speedup: float
    speedup_low: float
    speedup_high: float
    gflops: float
    notes: list[str]

    def __str__(self) -> str:
        lines = [f"{'Verified' if self.verified else 'NOT VERIFIED'}: {self.verification}"]
        if self.speedup > 0:
            lines.append(f"{self.original_seconds:.3g} s became {self.transformed_seconds:.3g} s, "
                         f"a speed-up of {self.speedup:.2f} "
                         f"({self.speedup_low:.2f} to {self.speedup_high:.2f})")
        return "\n".join(lines + self.notes)

    def _repr_html_(self) -> str:
        return f"<pre>{escaped(str(self))}</pre>"


@dataclass(frozen=True)
class Trial:
    """Steps that the tuner timed, `at` that many seconds. `speedup` is 0 if the run was cut off."""

    steps: list[str]
    at: float
    speedup: float


@dataclass(frozen=True)
class TuneProgress:
    """What a tuner's callback gets. `best` is None while nothing beats the starting point."""

    activity: str
    fraction: float
    trials: list[Trial]
    best: Trial | None


@dataclass(frozen=True)
class Tuning:
    """What a search found. `elsewhere` has a measurement for each further set of sizes."""

    recipe: list[str]
    measurement: Measurement
    trials: list[Trial] = field(repr=False)
    summary: str
    elsewhere: list[Measurement]
