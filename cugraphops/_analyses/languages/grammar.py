"""`Grammar`: a language whose letters are edge kinds."""

from __future__ import annotations

import os
from pathlib import Path

from ..._base.text import read_text
from . import notation, regex
from .automaton import Machine
from .symbols import MOST_CHARACTERS, require_short


class Grammar:
    """A context-free grammar whose terminals are edge kinds, for `language_reachability`.

    A line has one rule, such as `S -> a S b | eps`, and may end in a comment after `#`. A line that
    starts with `|` adds to the rule above. A symbol that heads no rule is an edge kind, as is one
    in double quotes, and `.` is any kind. `^a` crosses an edge of the kind `a` backwards, and so
    does `abar` if the graph has no such kind. The symbols of an alternative that end in `_i` share
    one index with each other and with its head. An edge's index is in the graph's `kind_indices`.

    Parameters
    ----------
    text : str
        The rules, with up to 10,000 symbols in all.
    start : str, optional
        The symbol whose language is meant. By default it is the first head.

    Raises
    ------
    ValueError
        If a line is no rule, if `start` heads none, or if the grammar is too large.
    TypeError
        If `text` is not text.

    Examples
    --------
    >>> balanced = cgo.Grammar("S -> call S return | S S | eps")
    >>> g = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3], kinds=["call", "return", "return"])
    >>> cgo.language_reachability(g, balanced)[0].tolist()
    [0, 2]
    """

    __module__ = "cugraphops"

    _machine: Machine | None = None

    def __init__(self, text: str, *, start: str | None = None) -> None:
        require_short(text, "the grammar")
        self._parsed = notation.parse(text, start)

    @classmethod
    def from_regex(cls, pattern: str) -> Grammar:
        """Make the grammar of a regular expression over kinds.

        Parameters
        ----------
        pattern : str
            Kinds with spaces between them, and `|`, `*`, `+`, `?` and parentheses as usual. `.` is
            any kind, and `^` crosses a kind or a group backwards. A kind with one of these marks
            or a space in it goes in double quotes. Indices are ignored.

        Returns
        -------
        Grammar
            A grammar of the same language.

        Raises
        ------
        ValueError
            If the pattern is malformed, nests more than 100 deep, or has more than 10,000 symbols.
        TypeError
            If `pattern` is not text.

        Examples
        --------
        >>> g = cgo.Graph.from_edges([0, 1, 3], [1, 2, 2], kinds=["MemberOf", "AdminTo", "Owns"])
        >>> attack = cgo.Grammar.from_regex("MemberOf* AdminTo+ ^Owns?")
        >>> cgo.language_reachability(g, attack)[0].tolist()
        [2, 3]
        """
        require_short(pattern, "the pattern")
        grammar = cls.__new__(cls)
        grammar._parsed = regex.parse(pattern)
        return grammar

    def __repr__(self) -> str:
        return f"<Grammar of {sum(map(len, self._parsed.rules.values()))} rules>"


def read_grammar(path: str | os.PathLike[str], *, start: str | None = None) -> Grammar:
    """Read a grammar from a UTF-8 file.

    The file has the rules that `Grammar` takes or, if it has no arrow, those of POCR: a head and up
    to two symbols on each line, and a last block `Count:` that names the start.

    Parameters
    ----------
    path : str or os.PathLike
        The file.
    start : str, optional
        The symbol whose language is meant. By default it is the counted one, or the first head.

    Returns
    -------
    Grammar
        The grammar.

    Raises
    ------
    ValueError
        If a line is no rule, if `start` heads none, or if the grammar is too large.
    OSError
        If the file cannot be opened.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "flow.cfg")).write_text("A A A\\nA a\\nCount:\\nA")
    ...     cgo.read_grammar(path)
    <Grammar of 2 rules>
    """
    grammar = Grammar.__new__(Grammar)
    text = read_text(Path(path), MOST_CHARACTERS)
    grammar._parsed = notation.parse(text, start, f"{path}: ")
    return grammar
