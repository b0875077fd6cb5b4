"""What a file, a schedule and the catalog hold. to_python.h relies on the order of the fields."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Region:
    """A run of loop nests that can be scheduled, with the numbers of its loops and statements."""

    function: str
    line: int
    last_line: int
    loops: int
    depth: int
    statements: int
    note: str


@dataclass(frozen=True)
class RejectedLoop:
    """A loop that is in no region. `cause` is a short, lasting code, such as "early-exit"."""

    function: str
    line: int
    cause: str
    reason: str
    advice: str


@dataclass(frozen=True)
class FileContents:
    """The regions of a file in source order, and the loops that are in none."""

    regions: list[Region]
    rejected: list[RejectedLoop]


@dataclass(frozen=True)
class Statement:
    """A statement of the model. `domain`, `reads` and `writes` are isl text."""

    name: str
    iterators: list[str]
    text: str
    line: int
    domain: str
    reads: list[str]
    writes: list[str]
    reduction: str


@dataclass(frozen=True)
class Array:
    """An array, or with the rank 0 a scalar. `shape` reads like "double[n][m]"."""

    name: str
    rank: int
    shape: str
    note: str


@dataclass(frozen=True)
class Model:
    """What a region computes, and the `assumptions` that verdicts rest on."""

    parameters: list[str]
    statements: list[Statement]
    arrays: list[Array]
    assumptions: list[str]


@dataclass(frozen=True)
class Dependence:
    """Instances of the statement `sink` that must come after instances of `source`.

    `distance` has an entry for each of the `loops` that are now around both: a number such as "1",
    or "+", "-", "0+", "0-" or "*". `carried_by` is the outermost loop that carries some of it, or
    empty. `relation` is isl text.
    """

    kind: Literal["flow", "anti", "output"]
    array: str
    source: str
    sink: str
    loops: list[str]
    distance: list[str]
    carried_by: str
    broken: bool
    relation: str


@dataclass(frozen=True)
class Suggestion:
    """Legal steps, with the speed-up that the cost model expects of them as `gain`."""

    steps: list[str]
    reason: str
    gain: float


@dataclass(frozen=True)
class StepArgument:
    """An argument of a step. `kind` is "loop", "integer", "array" or the like."""

    name: str
    kind: str
    required: bool
    repeats: bool
    choices: list[str]


@dataclass(frozen=True)
class StepInfo:
    """An entry of the catalog. An `automatic` step stands for others, which it works out."""

    verb: str
    usage: str
    group: str
    help: str
    automatic: bool
    arguments: list[StepArgument]

    @property
    def method(self) -> str:
        """Its name as a method of Schedule: `unroll_jam` for unroll-jam."""
        return self.verb.replace("-", "_")
