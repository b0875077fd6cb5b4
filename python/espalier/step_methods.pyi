# The steps of the catalog. After changing that, run:
#     PYTHONPATH=build/python python3 -m espalier.stubs >python/espalier/step_methods.pyi

from collections.abc import Iterable
from typing import Literal

from .results import Verdict
from .tree import Node
from .views import Array, Statement


class StepMethods:
    def apply(self, step: str, force: bool = ...) -> Verdict: ...

    def tile(self, loop: str | Node, *sizes: int, force: bool = ...) -> Verdict: ...

    def diamond(
        self,
        loop: str | Node,
        size: int,
        slope: int | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def split(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def merge(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def distribute(
        self,
        loop: str | Node,
        *groups: str | Iterable[str | Node | Statement],
        force: bool = ...,
    ) -> Verdict: ...

    def cut(self, loop: str | Node, at: str | int, *, force: bool = ...) -> Verdict: ...

    def peel(self, loop: str | Node, count: int | None = ..., *, force: bool = ...) -> Verdict: ...

    def split_edges(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def detach(
        self,
        statement: str | Node | Statement,
        condition: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def specialize(
        self,
        node: str | Node | Statement,
        condition: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def collapse(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def fuse(self, first: str | Node, second: str | Node, *, force: bool = ...) -> Verdict: ...

    def embed(
        self,
        statement: str | Node | Statement,
        loop: str | Node,
        value: str | int,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def interchange(
        self,
        first: str | Node,
        second: str | Node,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def permute(
        self,
        outermost: str | Node,
        *others: str | Node,
        force: bool = ...,
    ) -> Verdict: ...

    def sink(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def swap(
        self,
        first: str | Node | Statement,
        second: str | Node | Statement,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def skew(
        self,
        loop: str | Node,
        outer: str | Node,
        factor: int,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def shift(
        self,
        loop: str | Node,
        offset: str | int,
        statement: str | Node | Statement | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def reverse(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def scale(self, loop: str | Node, number: int, *, force: bool = ...) -> Verdict: ...

    def scale_down(self, loop: str | Node, number: int, *, force: bool = ...) -> Verdict: ...

    def mod(self, loop: str | Node, number: int, *, force: bool = ...) -> Verdict: ...

    def hoist(self, target: str | Node | Statement, *, force: bool = ...) -> Verdict: ...

    def hoist_conditions(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def hoist_extensions(self, *, force: bool = ...) -> Verdict: ...

    def hoist_loads(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def hoist_invariants(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def hoist_into(self, array: str | Array, *, force: bool = ...) -> Verdict: ...

    def wavefront(
        self,
        loop: str | Node,
        factor: int | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def parallel(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def vectorize(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def hold(self, loop: str | Node, count: int, *, force: bool = ...) -> Verdict: ...

    def sequential(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def reassociate(self, statement: str | Node | Statement, *, force: bool = ...) -> Verdict: ...

    def assume(self, condition: str, *, force: bool = ...) -> Verdict: ...

    def unroll(
        self,
        loop: str | Node,
        factor: int | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def unroll_jam(self, loop: str | Node, factor: int, *, force: bool = ...) -> Verdict: ...

    def atomic(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def separate(self, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def loop_type(
        self,
        loop: str | Node,
        type: Literal['atomic', 'separate', 'unroll', 'default'],
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def isolate(
        self,
        loop: str | Node,
        on: bool | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def privatize(
        self,
        array: str | Array,
        loop: str | Node | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def contract(
        self,
        array: str | Array,
        loop: str | Node | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def expand(
        self,
        array: str | Array,
        loop: str | Node | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def inline(self, array: str | Array, *, force: bool = ...) -> Verdict: ...

    def compute_at(
        self,
        array: str | Array,
        loop: str | Node,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def fold(self, array: str | Array, loop: str | Node, *, force: bool = ...) -> Verdict: ...

    def pack(
        self,
        array: str | Array,
        loop: str | Node,
        *by: str | Node,
        force: bool = ...,
    ) -> Verdict: ...

    def transpose(self, array: str | Array, *dimensions: int, force: bool = ...) -> Verdict: ...

    def pad(self, array: str | Array, count: int, *, force: bool = ...) -> Verdict: ...

    def graft_before(
        self,
        node: str | Node | Statement,
        map: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def graft_after(
        self,
        node: str | Node | Statement,
        map: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def group(self, node: str | Node | Statement, name: str, *, force: bool = ...) -> Verdict: ...

    def insert_expansion(
        self,
        node: str | Node | Statement,
        map: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def insert_band(
        self,
        node: str | Node | Statement,
        schedule: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def insert_filter(
        self,
        node: str | Node | Statement,
        set: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def insert_context(
        self,
        node: str | Node | Statement,
        set: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def insert_guard(
        self,
        node: str | Node | Statement,
        set: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def insert_mark(
        self,
        node: str | Node | Statement,
        name: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def insert_sequence(
        self,
        node: str | Node | Statement,
        *sets: str,
        force: bool = ...,
    ) -> Verdict: ...

    def insert_set(
        self,
        node: str | Node | Statement,
        *sets: str,
        force: bool = ...,
    ) -> Verdict: ...

    def delete(self, node: str | Node | Statement, *, force: bool = ...) -> Verdict: ...

    def splice(self, node: str | Node | Statement, *, force: bool = ...) -> Verdict: ...

    def gist(self, node: str | Node | Statement, *, force: bool = ...) -> Verdict: ...

    def set_schedule(
        self,
        node: str | Node | Statement,
        schedule: str,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def set_permutable(
        self,
        node: str | Node | Statement,
        on: bool | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def set_coincident(
        self,
        loop: str | Node,
        on: bool | None = ...,
        *,
        force: bool = ...,
    ) -> Verdict: ...

    def set_tree(self, tree: str, *, force: bool = ...) -> Verdict: ...

    def auto(self, *options: str, force: bool = ...) -> Verdict: ...

    def polly(self, *, force: bool = ...) -> Verdict: ...

    def fuse_greedy(self, *, force: bool = ...) -> Verdict: ...

    def optimize(self, *, force: bool = ...) -> Verdict: ...

    def pragmas(self, *, force: bool = ...) -> Verdict: ...
