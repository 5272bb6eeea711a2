"""Joining a step's stages, and the stencils between them, into launches of vectors/fused.cu."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ..._base.records import Product
from .tracing import Multiplication, Stage

MOST_VECTORS = 32  # Of a launch.


@dataclass
class Fusion:
    """Stages of one length, each with the product that its pass works out itself, if any."""

    stages: list[tuple[Multiplication | None, Stage]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return max(stage.size for _, stage in self.stages)

    @property
    def products(self) -> set[Product]:
        return {first.product for first, _ in self.stages if first}

    @property
    def vectors(self) -> list[str]:
        operands = (first.operand for first, _ in self.stages if first)
        return sorted({*operands, *(name for _, stage in self.stages for name in stage.vectors)})

    def takes(self, first: Multiplication | None, stage: Stage) -> bool:
        longer = Fusion([*self.stages, (first, stage)])
        has_room = len(longer.products) <= 1 and len(longer.vectors) <= MOST_VECTORS
        return has_room and (self.size in (0, stage.size) or not stage.size)

    def text(self, loops: bool) -> str:
        """If it `loops`, the first stage follows the last."""
        places = {name: f"job.vectors[{k}]" for k, name in enumerate(self.vectors)}
        gathers = [
            *(first is not None for first, _ in self.stages),
            loops and bool(self.stages[0][0]),
        ]
        calls = []
        for (first, stage), (gathered, will_gather) in zip(
            self.stages, pairwise(gathers), strict=True
        ):
            # A product reads other threads' entries, which must be written and stay as they are.
            is_fenced = will_gather or (gathered and not stage.finish)
            calls.append(
                f"stage<{stage.n_sums}, {bool(stage.finish):d}, {is_fenced:d}>("
                f"{'job.length' if stage.size else 0}, meeting, stop_code, "
                f"[&](i64 i, Value* sums) {{ {_pass(first, stage, places)} }}, "
                f"[&](Value* sums) {{ {' '.join(stage.finish)} }})"
            )
        return " && ".join(calls)


def _pass(first: Multiplication | None, stage: Stage, places: dict[str, str]) -> str:
    values = {name: f"widened({places[name]}[i])" for name, read in stage.vectors.items() if read}
    written = set(stage.written)
    if first:
        values[first.result] = f"job.multiplied({places[first.operand]}, i)"
        written.add(first.result)
    loads = (
        f"Value v_{name}{f' = {values[name]}' if name in values else ''};" for name in stage.vectors
    )
    stores = (f"store({places[name]}[i], v_{name});" for name in sorted(written))
    return " ".join([*loads, *stage.statements, *stores])


def fusions(
    parts: list[Stage | Multiplication], is_stencil: Callable[[Product], object]
) -> Iterator[Fusion | Multiplication]:
    """A stencil joins the stage that reads its result, unless that changes its operand."""
    fusion, first = Fusion(), None
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if isinstance(part, Stage):
            if fusion.stages and not fusion.takes(first, part):
                yield fusion
                fusion = Fusion()
            fusion.stages.append((first, part))
            first = None
        elif (
            isinstance(following, Stage)
            and is_stencil(part.product)
            and following.vectors.get(part.result)
            and part.operand not in following.written
        ):
            first = part
        else:
            if fusion.stages:
                yield fusion
            yield part
            fusion = Fusion()
    if fusion.stages:
        yield fusion
