"""A parser for each format. It gives a `Table` of edges, or the `Reading` of a whole graph."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..._base.messages import advice
from ..sizes import IF_CUT, line_at

# Numbers as C and Fortran write them.
INTEGER = r"[-+]?\d+"
DECIMAL = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"


def malformed(title: str, cause: object) -> ValueError:
    remedy = advice("copy it again if it is cut off, or name its format, as in format='edgelist'")
    return ValueError(f"it is no whole {title} file ({cause}); " + remedy)


@contextmanager
def parsing(title: str, *faults: type[Exception]) -> Iterator[None]:
    """Word what a library raises on a bad file as a refusal."""
    try:
        yield
    except faults as error:
        cause = f"{error} is missing" if type(error) is KeyError else error
        raise malformed(title, cause) from error


def require_fields(body: str, first_line: int, fields: list[str], fault: str) -> None:
    """Refuse the first line that is not blank and does not match the patterns of its fields."""
    pattern = r"[ \t]+".join(fields)
    if bad := re.search(rf"\n(?![ \t]*(?:{pattern}[ \t]*)?$)(.*)", body, re.MULTILINE | re.ASCII):
        line = first_line + line_at(body, bad.start())
        raise ValueError(f"line {line}, {bad[1][:60]!r}, {fault}; mend it, or {IF_CUT}")
