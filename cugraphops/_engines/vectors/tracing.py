"""Turning a step into products and stages, each of which is a pass over some vectors."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..._base.records import Product
from .expressions import Expression, Expressions

_MOST_VECTORS, MOST_SUMS = 12, 4  # Of one stage.


@dataclass
class Variables:
    """What all the steps of a workspace share. Slot 0 has the stop code."""

    is_complex: bool  # The vectors.
    sizes: dict[str, int] = field(default_factory=dict)
    slots: dict[str, tuple[int, bool]] = field(default_factory=dict)  # And whether it is complex.
    constants: dict[str, np.number] = field(default_factory=dict)

    def slot(self, name: str, is_complex: bool) -> tuple[int, bool]:
        slot = self.slots.setdefault(name, (len(self.slots) + 1, is_complex))
        if is_complex > slot[1]:
            raise TypeError(f"{name} began as a real number, and cannot become complex")
        return slot


@dataclass
class Stage:
    size: int
    vectors: dict[str, bool] = field(default_factory=dict)  # And whether it reads them.
    written: set[str] = field(default_factory=set)
    statements: list[str] = field(default_factory=list)
    n_sums: int = 0
    finish: list[str] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)  # By the finish.
    may_stop: bool = False

    def takes(self, value: Expression, vectors: frozenset[str]) -> bool:
        """Whether a statement with this value, on these vectors, can join the pass."""
        has_room = self.n_sums < MOST_SUMS and len(vectors.union(self.vectors)) <= _MOST_VECTORS
        must_wait = self.may_stop or self.changed & value.reads
        return self.size == value.size and has_room and not must_wait


class Multiplication(NamedTuple):
    product: Product
    operand: str
    result: str


class Tracer:
    """Stands for the workspace while a step runs once, and writes down what it does."""

    _variables: Variables
    _expressions: Expressions
    _launches: list[Stage | Multiplication]
    _counts: dict[object, int]

    def __init__(self, variables: Variables) -> None:
        expressions = Expressions(self._constant)
        vars(self).update(_variables=variables, _expressions=expressions, _launches=[], _counts={})

    def _temporary(self, kind: str) -> str:
        """Later steps take the same names, and so the same memory."""
        self._counts[kind] = self._counts.get(kind, 0) + 1
        return f"{kind}_{self._counts[kind]}"

    def _temporary_vector(self, size: int) -> str:
        """The name holds no size, since a new text would be compiled anew."""
        while self._variables.sizes.setdefault(name := self._temporary("vector"), size) != size:
            pass
        return name

    def _constant(self, value: np.number) -> Expression:
        self._variables.constants[name := f"constant_{len(self._variables.constants)}"] = value
        self._variables.slot(name, np.iscomplexobj(value))
        return getattr(self, name)

    def __getattr__(self, name: str) -> Expression:
        variables, reads = self._variables, frozenset([name])
        if (size := variables.sizes.get(name)) is not None:
            return Expression(self._expressions, f"v_{name}", reads, size, variables.is_complex)
        slot, is_complex = variables.slots[name]
        text = f"{'complex' if is_complex else 'real'}({slot})"
        return Expression(self._expressions, text, reads, None, is_complex)

    def _pass_for(self, value: Expression, *written: str) -> Stage:
        """The last stage, if a statement with this value can join its pass, or else a new one."""
        stage = self._launches[-1] if self._launches else None
        vectors = value.reads.intersection(self._variables.sizes)
        if not isinstance(stage, Stage) or not stage.takes(value, vectors.union(written)):
            self._launches.append(stage := Stage(value.size or 0))
        for name in sorted(vectors):
            stage.vectors.setdefault(name, True)
        return stage

    def _finish(self, statement: str) -> Stage:
        """No product touches a scalar, so the statement may overtake those since the last stage."""
        if not (stages := [each for each in self._launches if isinstance(each, Stage)]):
            self._launches.append(stage := Stage(0))
            stages.append(stage)
        stages[-1].finish.append(statement)
        return stages[-1]

    def _set_scalar(self, name: str, text: str, is_complex: bool) -> Expression:
        self._variables.slot(name, is_complex)
        variable = getattr(self, name)
        self._finish(f"{variable.text} = {text};").changed.add(name)
        return variable

    def _keep_old(self, name: str, but: Expression) -> None:
        """Before a variable changes, as NumPy would have computed all that came from it."""
        for held in self._expressions.live():
            if name in held.reads and held is not but:
                if held.size is None:
                    self._settle(held)
                else:
                    held.is_outdated = True

    def _settle(self, scalar: Expression) -> None:
        kind = "complex" if scalar.is_complex else "real"
        kept = self._set_scalar(self._temporary(kind), scalar.text, scalar.is_complex)
        scalar.text, scalar.reads = kept.text, kept.reads

    def __setattr__(self, name: str, given: Any) -> None:
        value = self._expressions.of(given)
        if value.size is None:
            self._settle(value)
            self._keep_old(name, value)
            self._set_scalar(name, value.text, value.is_complex)
            return
        self.assign(**{name: value})

    def assign(self, **vectors: Expression) -> None:
        together = self._expressions.combine("", *vectors.values())
        stage = self._pass_for(together, *vectors)
        results = (f"Value to_{name} = rounded({value.text});" for name, value in vectors.items())
        changes = (f"v_{name} = to_{name};" for name in vectors)
        stage.statements.append(f"{{ {' '.join([*results, *changes])} }}")
        for name in vectors:
            self._variables.sizes.setdefault(name, stage.size)
            stage.vectors.setdefault(name, False)
            stage.written.add(name)
            self._keep_old(name, together)
        for name, value in vectors.items():
            value.text, value.reads, value.is_outdated = f"v_{name}", frozenset([name]), False

    def total(self, term: Expression) -> Expression:
        stage, kind = self._pass_for(term), "complex" if term.is_complex else "real"
        stage.statements.append(f"sums[{stage.n_sums}] = sums[{stage.n_sums}] + {term.text};")
        stage.n_sums += 1
        return self._set_scalar(self._temporary(kind), f"sums[{stage.n_sums - 1}]", term.is_complex)

    def dot(self, first: Expression, second: Expression) -> Expression:
        return self.total(self._expressions.combine("conjugate({}) * {}", first, second))

    def norm(self, vector: Expression) -> Any:
        return np.sqrt(self.dot(vector, vector).real)

    def multiply(self, product: Product, vector: Expression, size: int) -> Expression:
        operand = self._expressions.of(vector).text.removeprefix("v_")
        if operand not in self._variables.sizes:
            setattr(self, operand := self._temporary_vector(vector.size or 0), vector)
        result = self._temporary_vector(size)
        self._launches.append(Multiplication(product, operand, result))
        return getattr(self, result)

    def stop(self, condition: Any, code: int) -> None:
        text = self._expressions.of(condition).text
        self._finish(f"if ({text}) {{ stop_code = {code}; return; }}").may_stop = True


def trace(step: Callable[[Any], None], variables: Variables) -> list[Stage | Multiplication]:
    tracer = Tracer(variables)
    step(tracer)
    launches = tracer._launches
    vars(tracer).clear()  # It is in a cycle, which would keep the products' memory.
    return launches
