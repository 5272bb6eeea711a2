"""The flags that stand for `read_graph`'s options, also in its messages."""

import re

COLUMNS = {
    "source": "the edges' tails",
    "target": "the edges' heads",
    "weight": "the edges' weights, which searches ignore",
    "kind": "the edges' kinds",
    "kind_index": "an integer for each edge, such as a load's field",
    "call_site": "the call site of each call and return edge",
}
READING_FLAGS = {key: f"--{key.replace('_', '-')}-column" for key in COLUMNS} | {
    "format": "--input-format",
    "delimiter": "--delimiter",
    "call_kind": "--call-kind",
    "return_kind": "--return-kind",
    "header": "--header",
    "directed": "--directed",
    "backend": "--backend",
}
#: The flags that pass False.
OPPOSITES = {
    "header": "--no-header",
    "directed": "--undirected",
    "weight": "--no-weights",
    "kind": "--no-kinds",
}

_QUOTED = r"""(?<!\w)(?:'(?:\\.|[^\\])*?'|".*?")(?!\w)"""
_KEYWORD = f"(?:{'|'.join(READING_FLAGS)})="
_VALUE = rf"True|False|\d+|{_QUOTED}"
# What follows an option tells it from a file's name. A comma would be copied with its value.
_OPTION = rf"(?<![^\s(])({_KEYWORD})(?:({_VALUE})(?:,(?= {_KEYWORD}))?)?(?![\w/]|\.\w)"


def _as_flag(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[0]
    key, value = match[1].removesuffix("="), match[2]
    if value in (None, "True"):
        return READING_FLAGS[key]
    if value == "False" and key in OPPOSITES:
        return OPPOSITES[key]
    word = value[1:-1] if re.fullmatch(r"'\w+'", value) else value
    return READING_FLAGS[key] + ("=" if word.startswith("'-") else " ") + word


def with_flags(message: str) -> str:
    """Respell the options in a library's message as flags, but not in the text that it quotes."""
    return re.sub(f"{_QUOTED}|{_OPTION}", _as_flag, message.replace(", use_backend()", ""))
