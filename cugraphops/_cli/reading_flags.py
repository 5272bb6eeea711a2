"""The flags that stand for `read_graph`'s options, and the flag of any option in a message."""

import re

from .._base.messages import Message, Option, PythonOnly

COLUMNS = {
    "source": "the edges' tails",
    "target": "the edges' heads",
    "weight": "the edges' weights, which only route and rank use",
    "kind": "the edges' kinds",
    "kind_index": "an integer for each edge, such as a load's field",
    "call_site": "the call site of each call and return edge",
}
_SAME_NAME = ("delimiter", "call_kind", "return_kind", "header", "directed", "backend")
READING_FLAGS = {
    **{key: f"--{key.replace('_', '-')}-column" for key in COLUMNS},
    **{key: f"--{key.replace('_', '-')}" for key in _SAME_NAME},
    "format": "--input-format",
}
#: The flags that pass False.
OPPOSITES = {
    "header": "--no-header",
    "directed": "--undirected",
    "weight": "--no-weights",
    "weighted": "--no-weights",
    "kind": "--no-kinds",
}


def flag_of(name: str) -> str:
    return READING_FLAGS.get(name) or f"--{name.replace('_', '-')}"


def _as_flag(option: Option) -> str:
    flag, value = flag_of(option.name), option.value
    if value is None or isinstance(value, bool):
        return OPPOSITES[option.name] if value is False else flag
    word = str(value) if re.fullmatch(r"\w+", str(value)) else repr(value)
    return flag + ("=" if word.startswith("'-") else " ") + word


def with_flags(message: Message) -> str:
    """The message with a flag in the place of each option that it names."""
    parts = (part for part in message.parts if not isinstance(part, PythonOnly))
    return "".join(_as_flag(part) if isinstance(part, Option) else str(part) for part in parts)
