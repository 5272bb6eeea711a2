"""Messages that keep the options they name as data, so that the command line can show flags.

A `Message` is the argument of an ordinary exception or warning. Join messages with `+`, because
an f-string or any other method of `str` gives plain text again.
"""

import re
from ast import literal_eval
from dataclasses import dataclass
from typing import LiteralString

_KEYWORD = re.compile(r"\b([a-z_]+)=('[^']*'|True|False|\d+)?")


class _Joinable:
    def __add__(self, other: "str | Option") -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)


@dataclass(frozen=True)
class Option(_Joinable):
    """A keyword argument that a message names, and the value that it suggests, if any."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"


class PythonOnly(str):
    """A part of a message that the command line leaves out."""


class Message(_Joinable, str):
    """Text that reads as Python shows it, and whose `parts` are plain text and `Option`s."""

    parts: list[object]

    def __new__(cls, *parts: object) -> "Message":
        message = str.__new__(cls, "".join(map(str, parts)))
        message.parts = [each for part in parts for each in getattr(part, "parts", [part])]
        return message

    def on_one_line(self) -> "Message":
        return Message(*(" ".join(p.splitlines()) if type(p) is str else p for p in self.parts))


def advice(text: LiteralString) -> Message:
    """Our own words, in which each `name=` or `name=value` is an option. Never a user's text."""
    pieces = _KEYWORD.split(text)
    message = Message(pieces[0])
    for name, value, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        message += Option(name, value and literal_eval(value)) + after
    return message


def message_of(error: object) -> Message:
    """What an exception or a warning says, with the options that it names."""
    first, *_ = getattr(error, "args", None) or [None]
    return first if isinstance(first, Message) else Message(str(error))
