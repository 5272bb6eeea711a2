"""The caller's options, checked before the file is opened."""

import reprlib
from dataclasses import dataclass

from .. import _checks as checks

#: A column's name or position.
Column = str | int
#: Labelled lines that say how a file was read.
Description = dict[str, str]

ENDS = ("source", "target")
ROLES = (*ENDS, "weight", "kind", "call_site")


@dataclass(frozen=True, kw_only=True)
class Options:
    directed: bool | None = None
    source: Column | None = None
    target: Column | None = None
    weight: Column | None = None
    kind: Column | None = None
    header: bool | None = None
    call_site: Column | None = None
    call_kind: str | None = None
    return_kind: str | None = None
    backend: str | None = None

    def __post_init__(self) -> None:
        for name in ("directed", "header"):
            if (value := getattr(self, name)) is not None:
                checks.flag(value, name)
        for role, column in self.columns.items():
            if not isinstance(column, str) and not (checks.is_integer(column) and column >= 0):
                family = ValueError if checks.is_integer(column) else TypeError
                raise family(
                    f"{role}= is {reprlib.repr(column)}; pass a column's name, or its position "
                    "from 0"
                )
        for name in ("call_kind", "return_kind"):
            if not isinstance(value := getattr(self, name), str | None):
                raise TypeError(f"{name}= is {reprlib.repr(value)}; pass a kind's name as text")
        if self.call_kind is not None or self.return_kind is not None:
            if None in (self.call_site, self.call_kind, self.return_kind):
                raise ValueError("call_site=, call_kind= and return_kind= go together; pass all")
            if self.call_kind == self.return_kind:
                raise ValueError(
                    f"call_kind= and return_kind= are both {self.call_kind!r}; name two kinds"
                )

    @property
    def columns(self) -> dict[str, Column]:
        """The columns that the caller picked, by role."""
        roles = (role for role in ROLES if role not in self.left_out)
        return {role: getattr(self, role) for role in roles if getattr(self, role) is not None}

    @property
    def left_out(self) -> list[str]:
        return [role for role in ("weight", "kind") if getattr(self, role) is False]

    @property
    def column_names(self) -> list[str]:
        return [column for column in self.columns.values() if isinstance(column, str)]

    @property
    def picks_ends(self) -> bool:
        return self.source is not None and self.target is not None

    def refuse_columns(self, what: str) -> None:
        if given := [*self.columns, *self.left_out, *["header"] * (self.header is not None)]:
            raise ValueError(f"{what} has no columns to choose from; leave out {given[0]}=")

    def direction(self, undirected_by: str | None) -> tuple[bool, str]:
        """Whether the graph is directed, and why. `undirected_by` is what the file says, if so."""
        if self.directed is not None:
            return bool(self.directed), f"{'' if self.directed else 'un'}directed, as asked"
        if undirected_by:
            return False, f"undirected, as the file says {undirected_by!r}"
        return True, "directed"
