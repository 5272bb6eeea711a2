"""The distinct values of columns of ids, kinds or call sites, however each is written."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd

from ..._base.messages import advice
from .table import cleaned, concatenated

PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")

# As programs write a number. `01.5` is more likely a name.
_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
_NEVER_A_NAME = {"\\N", "<NA>", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"}
_NO_NUMBER = {"na", "n/a", "nan", "null", "none", "nil", "undefined", "?", ".", "-"}
_SHOWN_IN_FULL = 10**11  # From here on, a spreadsheet saves `1.23457E+11`.


def _merged(text: list[str], codes: np.ndarray) -> tuple[list[str], np.ndarray]:
    if len(set(text)) == len(text):
        return text, codes
    merged, unique = pd.factorize(np.array(text, object))
    return unique.tolist(), merged[codes]


def distinct(*columns: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The distinct cells as text, and each cell's position among them."""
    codes, values = pd.factorize(concatenated(list(columns)), use_na_sentinel=False)
    return _merged([cleaned(str(value)) for value in values.tolist()], codes)


def distinct_values(*columns: np.ndarray, strict: bool = True) -> tuple[list[str], np.ndarray]:
    """Like `distinct`, with "" for what marks a missing value, and `1e+05` as `100000`.

    Text such as `1.1` and `1.10` may be one number or two names. It is refused if `strict`.
    """
    text, codes = distinct(*columns)
    missing = _NEVER_A_NAME.intersection(text)
    numerals = set(filter(_NUMERAL.fullmatch, text))
    words = [cell for cell in text if cell not in numerals and not cell.isdecimal()]
    numeric = len(words) < len(text) and all(
        not word or word in missing or word.lower() in _NO_NUMBER for word in words
    )
    changes = dict.fromkeys(words if numeric else missing, "")
    floats = {cell: Decimal(cell) for cell in sorted(numerals) if not cell.lstrip("-").isdecimal()}
    if numeric and len(numerals) + len(words) == len(text) and _are_integers(floats, numerals):
        changes |= {cell: _as_integer(cell, value) for cell, value in floats.items()}
    elif floats and strict:
        _refuse_twins(floats, text)
    return _merged([changes.get(cell, cell) for cell in text], codes) if changes else (text, codes)


def _are_integers(floats: dict[str, Decimal], numerals: set[str]) -> bool:
    """Labels that are all like `1.0` are written in one way, and stay so. `1e5` may be a hash."""
    whole = all(n == int(n) and ("." in cell or "+" in cell) for cell, n in floats.items())
    return whole and not all(cell.endswith(".0") for cell in numerals)


def _as_integer(cell: str, value: Decimal) -> str:
    rounded = "E" in cell and int(value.as_tuple().exponent) > 0 and abs(value) >= _SHOWN_IN_FULL
    if rounded or abs(value) > 2**53:
        remedy = "save the ids as integers or text"
        raise ValueError(f"the id {cell} has lost digits as a float; {remedy}")
    return str(int(value))


def _refuse_twins(floats: dict[str, Decimal], text: list[str]) -> None:
    seen = {Decimal(cell): cell for cell in text if PLAIN_INTEGER.fullmatch(cell)}
    for cell, value in floats.items():
        if seen.setdefault(value, cell) != cell:
            remedy = advice("write them alike, or keep them apart with format='edgelist'")
            raise ValueError(f"{seen[value]} and {cell} may be one number or two names; " + remedy)
