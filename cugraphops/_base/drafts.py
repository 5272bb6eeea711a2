"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Where to write what becomes `path` if the block succeeds."""
    with suppress(FileNotFoundError):
        path.stat()  # It reports a loop of links.
    if path.exists() and not path.is_file():
        yield path  # A device or a pipe has to stay one.
        return
    path = Path(os.path.realpath(path))
    path.parent.stat()  # The error should name a missing folder, and not the draft in it.
    with TemporaryDirectory(prefix=".cugraphops-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
