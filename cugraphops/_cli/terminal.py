"""What a person at a terminal sees: harmless text, and signs of progress."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_TICK = 0.5  # Seconds. Work that ends sooner shows nothing.


def printable(text: str) -> str:
    """`text` with each character that could steer a terminal spelled as Python would."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


@contextmanager
def stage(label: str) -> Iterator[None]:
    """Show `label` and a running clock during the block, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    done = threading.Event()

    def tick() -> None:
        with tqdm(
            desc=printable(label), bar_format="{elapsed} {desc}", leave=False, delay=_TICK
        ) as line:
            while not done.wait(_TICK):
                line.update(0)

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()
