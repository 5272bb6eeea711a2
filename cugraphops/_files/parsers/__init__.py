"""A parser for each format. It gives a `Table` of edges, or the `Reading` of a whole graph."""

from collections.abc import Iterator
from contextlib import contextmanager

# Numbers as C and Fortran write them.
INTEGER = r"[-+]?\d+"
DECIMAL = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"


def malformed(title: str, cause: object) -> ValueError:
    return ValueError(
        f"it is no whole {title} file ({cause}); copy it again if it is cut off, or name its "
        "format, as in format='edgelist'"
    )


@contextmanager
def parsing(title: str, *faults: type[Exception]) -> Iterator[None]:
    """Word what a library raises on a bad file as a refusal."""
    try:
        yield
    except faults as error:
        raise malformed(
            title, f"{error} is missing" if type(error) is KeyError else error
        ) from error
