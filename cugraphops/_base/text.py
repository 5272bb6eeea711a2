"""Text that a person wrote: reading it, and showing it harmlessly."""

from os.path import expanduser
from pathlib import Path


def printable(text: str) -> str:
    """`text` with each character that could steer a terminal spelled as Python would."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def read_text(path: Path, most: int | None = None) -> str:
    """`most` is a number of characters."""
    try:
        with open(expanduser(path), encoding="utf-8-sig") as stream:
            text = stream.read(-1 if most is None else most + 1)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(f"{path}: it is not UTF-8 text; save it as that")
    if most is not None and len(text) > most:
        raise ValueError(f"{path}: it has more than {most:,} characters; shorten it")
    return text
