"""How much more host memory this process may take. Only Linux says."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from math import prod
from pathlib import Path
from typing import NamedTuple

from .._base.errors import out_of_memory


class _GroupFiles(NamedTuple):
    limit: str
    used: str
    reclaimable: tuple[str, ...]  # The lines of memory.stat that count cached files.


_FREE_SOME = "free some, or split the work"
_PROC, _GROUPS = Path("/proc"), Path("/sys/fs/cgroup")
_GROUP_FILES = {  # By controller: version 1 names it, and version 2 does not.
    "memory": _GroupFiles(
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
    "": _GroupFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
}


def _number(text: str, label: str) -> int:
    return int(f"\n{text}".partition(f"\n{label}")[2].split(maxsplit=1)[0])


def _under_process_limits() -> Iterator[int]:
    """What `ulimit -v` and `ulimit -d` leave."""
    import resource

    for kind, label in ((resource.RLIMIT_AS, "VmSize:"), (resource.RLIMIT_DATA, "VmData:")):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            yield limit - 1024 * _number((_PROC / "self/status").read_text(), label)


@cache
def _own_groups() -> list[tuple[Path, _GroupFiles]]:
    """The control groups, such as a container's or a batch job's, that may limit this process."""
    memberships, groups = _PROC / "self/cgroup", []
    for line in memberships.read_text().splitlines() if memberships.exists() else []:
        _, controller, member = line.split(":", 2)
        if files := _GROUP_FILES.get(controller):
            path = Path(member.lstrip("/"))
            groups += [(_GROUPS / controller / folder, files) for folder in (path, *path.parents)]
    return [(group, files) for group, files in groups if (group / files.limit).exists()]


def _under_group_limits(available: int) -> Iterator[int]:
    for group, files in _own_groups():
        limit = (group / files.limit).read_text().strip()
        if (
            limit != "max"
            and (left := int(limit) - int((group / files.used).read_text())) < available
        ):
            usage = (group / "memory.stat").read_text()
            yield left + sum(_number(usage, label) for label in files.reclaimable)


def free_bytes() -> int:
    if sys.platform != "linux":
        return sys.maxsize
    available = 1024 * _number((_PROC / "meminfo").read_text(), "MemAvailable:")
    return max(0, min([available, *_under_process_limits(), *_under_group_limits(available)]))


def explain(error: BaseException | None) -> None:
    """Raise our MemoryError in place of NumPy's, or of one that says nothing."""
    if not isinstance(error, MemoryError):
        return
    if hasattr(error, "shape") and hasattr(error, "dtype"):
        needed = prod(error.shape) * error.dtype.itemsize
        # On its way here the error has freed temporaries, which may have been all that was amiss.
        if needed > (free := free_bytes()):
            raise out_of_memory("an array", needed, free, _FREE_SOME) from error
    elif error.args:
        return
    raise ran_out() from error


def ran_out() -> MemoryError:
    return MemoryError(f"temporary arrays outgrew the {free_bytes():,} bytes free; {_FREE_SOME}")


class explained(AbstractContextManager[None]):
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        explain(error)
