"""A graph that was traced for a proof, at one case: its sizes put in and its loops written out."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case
from instances.processes.values import greedy_policies
from verify.engine.graph import binding
from verify.engine.graph.building import integers, number, row, stacked
from verify.engine.graph.exactly import evaluate
from verify.engine.graph.lengths import opened
from verify.engine.graph.nodes import Node, Shape, node, walk
from verify.engine.graph.operations import apply


class Unrolling:
    """Call its methods inside `precision()`."""

    def __init__(self, case: Case) -> None:
        self._case, self._closed = case, dict[Node, Node]()

    def values(self, roots: Sequence[Node]) -> Iterator[list[Array]]:
        """Yield the exact values of the roots, once for each way of breaking their open ties."""
        choices = {x for root in roots for x in binding.free_in(root) if x.op == "choice"}
        for picks in itertools.product(*(self._policies(choice, {}) for choice in choices)):
            plain = [self._at(root, dict(zip(choices, picks, strict=True))) for root in roots]
            found = evaluate(plain, self._case)
            yield [found[x] for x in plain]

    def _policies(self, choice: Node, bound: Mapping[Node, Node]) -> list[Node]:
        scores = self._at(choice.args[0], bound)
        policies = greedy_policies(evaluate([scores], self._case)[scores])
        return [apply("cast", integers(np.asarray(pi == 1, int)), kind="real") for pi in policies]

    def _shape(self, shape: Shape) -> Shape:
        return tuple(self._case[n.size] + n.offset if (n := opened(k)) else k for k in shape)

    def _at(self, root: Node, bound: Mapping[Node, Node]) -> Node:
        done = dict(bound)

        def is_known(x: Node) -> bool:
            if x not in done and x in self._closed:
                done[x] = self._closed[x]
            elif x not in done and x.op in binding.BINDERS:
                done[x] = self._written_out(x, bound)
                self._keep(x, done[x])
            return x in done

        for x in walk([root], is_known):
            done[x] = self._plain(x, [done[arg] for arg in x.args], done)
            self._keep(x, done[x])
        return done[root]

    def _keep(self, x: Node, plain: Node) -> None:
        if not binding.free_in(x):
            self._closed[x] = plain

    def _plain(self, x: Node, args: Sequence[Node], done: Mapping[Node, Node]) -> Node:
        shape = self._shape(x.shape)
        if x.op == "arange":
            return integers(np.arange(*shape))
        if x.op == "input" and x.kind == "index":
            return number(self._case[str(x.params[0])])
        if x.op != "entering":
            return node(x.op, tuple(args), x.params, shape, x.kind)
        step, start, _ = x.args[1].args
        h, backward = int(str(args[0].params[0])), bool(x.args[1].params[0])
        at = h + backward if binding.lists_its_start(step) else h + (1 if backward else -1)
        if 0 <= at < args[1].shape[0]:
            return row(args[1], at)
        free = binding.free_in(start)
        return self._at(start, {y: plain for y, plain in done.items() if y in free})

    def _written_out(self, x: Node, bound: Mapping[Node, Node]) -> Node:
        variable, body = x.args[0], x.args[-1]
        if x.op == "extreme":
            values = [
                self._at(body, {**bound, variable: p}) for p in self._policies(variable, bound)
            ]
            return apply(str(x.params[0]), stacked(values), params=(0,))
        (count,) = self._shape((cast(int, binding.length_of_loop(variable)),))
        if x.op == "gather":
            parts = [self._at(body, {**bound, variable: number(h)}) for h in range(count)]
            return stacked(parts) if parts else node("const", (), (), self._shape(x.shape), x.kind)
        state, backward = binding.carried(variable, x.args[1].shape), bool(x.params[0])
        states = [self._at(x.args[1], bound)]
        for h in reversed(range(count)) if backward else range(count):
            states.append(self._at(body, {**bound, variable: number(h), state: states[-1]}))
        listed = states if binding.lists_its_start(variable) else states[1:]
        return stacked(listed[::-1] if backward else listed)
