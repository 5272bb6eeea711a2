"""The caller's options, checked before a file is opened."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass

from .._arrays import checks
from .._base.messages import Option, advice

#: A column's name or position.
Column = str | int

ENDS = ("source", "target")
ROLES = (*ENDS, "weight", "kind", "kind_index", "call_site")


@dataclass(frozen=True, kw_only=True)
class Options:
    format: str | None = None
    delimiter: str | None = None
    directed: bool | None = None
    source: Column | None = None
    target: Column | None = None
    weight: Column | None = None
    kind: Column | None = None
    kind_index: Column | None = None
    header: bool | None = None
    call_site: Column | None = None
    call_kind: str | Sequence[str] | None = None
    return_kind: str | Sequence[str] | None = None
    backend: str | None = None
    needs_weights: bool = True  # If not, they are left out where their column is uncertain.
    needs_lengths: bool = False  # If so, a flow or a count is no safe guess for them.

    def __post_init__(self) -> None:
        for name in ("directed", "header"):
            if (value := getattr(self, name)) is not None:
                checks.flag(value, name)
        for name in ("format", "delimiter"):
            if not isinstance(value := getattr(self, name), str | None):
                raise TypeError(self._wrong(name, "text"))
        if self.delimiter == "" or set(self.delimiter or "") & set('"\r\n'):
            remedy = "pass what stands between cells"
            raise ValueError(Option("delimiter") + f" is {self.delimiter!r}; {remedy}")
        for role, column in self.columns.items():
            if not isinstance(column, str) and not (checks.is_integer(column) and column >= 0):
                family = ValueError if checks.is_integer(column) else TypeError
                raise family(self._wrong(role, "a column's name, or its position from 0"))
        calls, returns = self.kinds_of("call_kind"), self.kinds_of("return_kind")
        names_kinds = self.call_kind is not None or self.return_kind is not None
        if names_kinds and (self.call_site is None or not calls or not returns):
            together = advice("call_site=, call_kind= and return_kind= go together; pass all")
            raise ValueError(together)
        for name in (name for name in calls if name in returns):
            both = advice("call_kind= and return_kind=")
            raise ValueError(both + f" are both {name!r}; name two kinds")

    def _wrong(self, option: str, wanted: str) -> str:
        return Option(option) + f" is {reprlib.repr(getattr(self, option))}; pass {wanted}"

    def kinds_of(self, option: str) -> list[str]:
        value = getattr(self, option)
        names = value if isinstance(value, list | tuple | set | frozenset) else [value]
        if value is not None and not all(isinstance(name, str) for name in names):
            raise TypeError(self._wrong(option, "a kind's name, or a list"))
        return [] if value is None else list(map(str.__str__, names))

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

    @property
    def takes_cells_as_they_are(self) -> bool:
        """Whether the caller has ruled out punctuation in cells, and one id written in two ways."""
        return (self.format or "").lower() == "edgelist"

    @property
    def says_edge_list(self) -> bool:
        """Whether the caller has ruled out that the rows are a matrix or an adjacency list."""
        return self.picks_ends or self.takes_cells_as_they_are

    @property
    def says_matrix(self) -> bool:
        return (self.format or "").lower() == "matrix"

    def refuse_columns(self, what: str) -> None:
        others = [name for name in ("header", "delimiter") if getattr(self, name) is not None]
        if given := [*self.columns, *others]:
            raise ValueError(f"{what} has no columns to choose from; leave out " + Option(given[0]))
