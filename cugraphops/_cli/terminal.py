"""What a person at a terminal sees: harmless text, and signs of progress."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from .._base.text import printable

_TICK = 0.5  # Seconds. Work that ends sooner shows nothing.


def give_up(stream: TextIO) -> None:
    """Python flushes again as it exits, and would report a failed stream once more."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def say(message: str) -> None:
    """Print one line to standard error, if that is open."""
    if sys.stderr is None:
        return
    over_the_clock = "\r" if is_watched() else ""
    try:
        print(f"{over_the_clock}cugraphops: {printable(message)}", file=sys.stderr, flush=True)
    except OSError:
        give_up(sys.stderr)


@contextmanager
def stage(label: str) -> Iterator[None]:
    """Show `label` and a running clock during the block, if standard error is a terminal."""
    if not is_watched():
        yield
        return
    from tqdm import tqdm

    done, text = threading.Event(), printable(label)

    def tick() -> None:
        with tqdm(desc=text, bar_format="{elapsed} {desc}", leave=False, delay=_TICK) as line:
            while not done.wait(_TICK):
                line.update(0)

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()
