"""Loading a region, and working on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from . import _native, options
from .errors import Error
from .figure import Figure, escaped
from .kernel import Kernel
from .options import Path, checked
from .results import Measurement, TuneProgress, Tuning, Verdict
from .step_methods import StepMethods
from .tree import Node
from .views import Dependence, FileContents, Model, Region, RejectedLoop, StepInfo, Suggestion

Sizes = Mapping[str, int]


def catalog() -> list[StepInfo]:
    """Every step, in the order of the reference page."""
    return _native.catalog()


def scan(path: Path, *, flags: Iterable[str] = (), text: str | None = None, via_ir: bool = False,
         line: int | None = None) -> FileContents:
    """The regions of a file, if it has any, and why its other loops are in none."""
    return _native.scan(options.path("path", path),
                        checked(flags=flags, text=text, via_ir=via_ir, line=line))


def load(path: Path, function: str | None = None, *, region: int | None = None,
         line: int | None = None, flags: Iterable[str] = (), text: str | None = None,
         via_ir: bool = False, time_limit: float = 10) -> Schedule:
    """Loads one region of C, C++, Fortran, LLVM IR, isl text or a workspace, and runs none of it.

    `function`, `region` (from 0) and `line` choose it; by default it is the first under
    `#pragma scop`, or else the deepest nest. `flags` are the compiler's. `text` stands in for the
    file, which then need not exist. `time_limit` is in seconds, for one analysis.
    """
    return Schedule(_native.load(
        options.path("path", path),
        checked(function=function, region=region, line=line, flags=flags, text=text, via_ir=via_ir,
                time_limit=time_limit)))


class Schedule(StepMethods):
    """One region of a file, and the steps that were applied to it. load() makes one.

    Each step is also a method: `s.tile("i", 32, 32)` is `s.apply("tile i 32 32")`. A call that
    raises Error changes nothing. Calls let other threads run, and stop on Ctrl+C.
    """

    def __init__(self, native: _native.Schedule) -> None:
        self._native = native

    # Steps

    def apply(self, step: str, force: bool = False) -> Verdict:
        """Judges a step, and takes it unless it is refused and not forced.

        Raises Error if it is misspelt, or does not apply to its target.
        """
        return self._native.apply(options.text("a step", step), bool(force))

    def check(self, step: str) -> Verdict:
        """The verdict that apply() would give, without the repairs. Takes no step."""
        return self._native.check(options.text("a step", step))

    def undo(self) -> None:
        """Takes back the last step, if there is one; of an automatic step, its whole plan."""
        self._native.undo()

    def copy(self) -> Schedule:
        """A schedule with the same steps and settings, that goes on by itself."""
        return Schedule(self._native.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Schedule:
        return self.copy()

    def reload(self, text: str | None = None) -> None:
        """Reads the source again, from `text` or from its file. The steps follow their loops."""
        self._native.reload(checked(text=text))

    def cancel(self) -> None:
        """Makes the call in progress raise Cancelled soon. Any thread may call this."""
        self._native.cancel()

    # What there is

    @property
    def region(self) -> Region:
        """The region that was loaded."""
        return self._native.region()

    @property
    def regions(self) -> list[Region]:
        """All regions of its file."""
        return self._native.contents().regions

    @property
    def rejected(self) -> list[RejectedLoop]:
        """The loops of its file that are in no region."""
        return self._native.contents().rejected

    @property
    def steps(self) -> list[str]:
        """The plain steps that lead to the schedule as it stands."""
        return self._native.steps()

    @property
    def verdict(self) -> Verdict:
        """The verdict on the schedule as it stands."""
        return self._native.verdict()

    @property
    def tree(self) -> Node:
        """The loops and statements, under a node of the type "region"."""
        return self._native.tree()

    @property
    def isl_tree(self) -> Node:
        """isl's nodes, from the domain down. A band's children start with its loops."""
        return self._native.isl_tree()

    @property
    def loops(self) -> list[Node]:
        """All loops, each before those inside it."""
        return self.tree.loops

    @property
    def model(self) -> Model:
        """The parameters, statements, arrays and assumptions."""
        return self._native.model()

    @property
    def dependences(self) -> list[Dependence]:
        """The dependences, with their distances in the loops as they stand."""
        return self._native.dependences()

    @property
    def code(self) -> str:
        """The loops as C."""
        return self._native.code()

    def suggestions(self, loop: str | Node) -> list[Suggestion]:
        """What is worth doing to a loop, the best first."""
        target = loop.target if isinstance(loop, Node) else loop
        return self._native.suggestions(options.text("loop", target))

    def figure(self, name: str = "space", sizes: Sizes | None = None) -> Figure:
        """A picture: "space", "original", "tree", "raw-tree", "memory" or "cache"."""
        return Figure(self._native.figure(options.text("name", name),
                                          options.sizes("sizes", sizes or {})))

    def export(self, format: str, *, force: bool = False) -> str:
        """What `espalier export --format` writes: "source", "patch", "c", "recipe", "html", ...

        Raises Error if the schedule is refused and not forced.
        """
        return self._native.export_as(options.text("format", format), bool(force))

    def export_to(self, path: Path, format: str, *, force: bool = False) -> None:
        """The same into a file, which is replaced atomically."""
        self._native.export_to(options.path("path", path), options.text("format", format),
                               bool(force))

    # Running

    def configure(self, *, sizes: Sizes | None = None, threads: int | None = None,
                  compiler: str | None = None, flags: Iterable[str] | None = None,
                  seconds: float | None = None, contents: Mapping[str, str] | None = None,
                  extents: Sizes | None = None, on: str | Iterable[str] | None = None,
                  patience: float | None = None) -> None:
        """Sets what automatic steps plan for, and the defaults of measure(), tune() and compile().

        `compiler` is "clang" or "gcc". `contents` gives arrays their elements, as C expressions of
        i, j, k, and `extents` the lengths that nothing else tells. `on` is a launcher, such as
        "ssh node7". A run counts as hung after `patience` seconds.
        """
        self._native.configure(checked(
            sizes=sizes, threads=threads, compiler=compiler, flags=flags, seconds=seconds,
            contents=contents, extents=extents, on=on, patience=patience))

    def measure(self, sizes: Sizes | None = None, *, threads: int | None = None,
                compiler: str | None = None, flags: Iterable[str] | None = None,
                seconds: float | None = None, contents: Mapping[str, str] | None = None,
                extents: Sizes | None = None, on: str | None = None,
                patience: float | None = None, verify_only: bool = False,
                progress: Callable[[str, float], object] | None = None) -> Measurement:
        """Runs the original and the transformed code in a child process, compares and times them.

        The options are those of configure(). `progress` is told what is being done, and how far
        that is from 0 to 1.
        """
        given = checked(sizes=sizes, threads=threads, compiler=compiler, flags=flags,
                        seconds=seconds, contents=contents, extents=extents, on=on,
                        patience=patience, verify_only=verify_only)
        with self._relayed("progress", progress) as relay:
            return self._native.measure(given, relay)

    def tune(self, budget: float = 60, callback: Callable[[TuneProgress], object] | None = None, *,
             sizes: Sizes | None = None, size_sets: Iterable[Sizes] = (),
             threads: int | None = None, compiler: str | None = None,
             flags: Iterable[str] | None = None, on: str | Iterable[str] | None = None,
             seed: int = 1, reassociate: bool = False) -> Tuning:
        """Times other steps for `budget` seconds, and takes the best if it is verified.

        If `callback` returns True, the search ends soon with its best so far. With `size_sets`,
        one recipe is sought for all of them. `reassociate` allows steps that reorder
        floating-point sums. One undo() takes the whole recipe back.
        """
        given = checked(budget=budget, sizes=sizes, size_sets=size_sets, threads=threads,
                        compiler=compiler, flags=flags, on=on, seed=seed, reassociate=reassociate)
        with self._relayed("callback", callback) as relay:
            return self._native.tune(given, relay)

    def compile(self, *, threads: int | None = None, compiler: str | None = None,
                flags: Iterable[str] | None = None, force: bool = False,
                check_indices: bool = True) -> Kernel:
        """The transformed region as a function that takes numbers and NumPy arrays.

        Where subscripts depend on data, as in `x[column[k]]`, each call first rehearses the
        original loops to see that they stay inside the arrays. That takes longer than the original
        does; `check_indices=False` leaves it out, and a wrong index may then crash Python.
        """
        given = checked(threads=threads, compiler=compiler, flags=flags, force=force,
                        check_indices=check_indices)
        return Kernel(self._native.compile(given), self.region.function or "kernel")

    @contextmanager
    def _relayed(self, name: str, callback: Callable[..., object] | None
                 ) -> Iterator[Callable[..., bool] | None]:
        """The callback for the schedule's own thread. What it raises is raised in the caller's."""
        if callback is not None and not callable(callback):
            raise options.wrong(name, "a function", callback)
        raised: list[BaseException] = []

        def relay(*arguments: Any) -> bool:
            try:
                if callback is not None and not raised:
                    return bool(callback(*arguments))
            except BaseException as error:
                raised.append(error)
            self.cancel()
            return True

        try:
            yield None if callback is None else relay
        except Error:
            if not raised:
                raise
        if raised:
            raise raised[0]

    # Showing

    def __repr__(self) -> str:
        return f"<Schedule of {self.region.function or 'a region'}: {self.steps}>"

    def _repr_html_(self) -> str:
        steps = escaped("\n".join(self.steps) or "No steps.")
        verdict = self.verdict
        warning = verdict._repr_html_() if verdict.refused else ""
        return (f"<pre>{steps}</pre>{warning}{self.tree._repr_html_()}"
                f"<pre>{escaped(self.code)}</pre>")
