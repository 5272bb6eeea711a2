"""A card whose arrays are NumPy's and whose kernels do nothing, on which launchers can run."""

import struct
from dataclasses import dataclass

import numpy as np

from cugraphops._backends.backend import Backend
from cugraphops._backends.cuda import Cuda, structs
from cugraphops._backends.cuda.tuning import Tuning
from cugraphops._backends.cuda.variants import variants


@dataclass
class Scratch:
    ptr: int

    def __add__(self, offset):
        return Scratch(self.ptr + offset)


class Finished(bytes):
    ptr = 8


class StandIn(Cuda):
    empty = Cuda.zeros  # What a kernel would have written must at least be a valid index.

    def __init__(self, tuning):
        super().__init__(tuning, multiprocessors=4, speed=1)
        self.launched, self.stages = set(), set()

    def scratch(self, n_bytes):
        return Scratch(8)

    zeroed_scratch = scratch

    def pinned(self):
        return Finished(struct.pack("iiI", 1, True, 0))

    def launch(self, kernel, blocks, job):
        assert type(job) is kernel.argument
        if kernel.name == "fused":
            self.stages.add(job.macros)
        else:
            assert job.macros in variants(kernel.file)
        assert job.argument.nbytes == job.size
        self.launched.add(kernel)
        # The answers that lead a launcher down its longer path.
        if kernel.name == "check_room":
            job.crowded.fill(1)
        if kernel.name == "keep_new_lanes" and job.depth == 1:
            job.deepest.fill(1)
        if kernel.name == "count_cuts":
            job.through[:] = np.maximum(np.diff(job.indptr) - 1, 0) // job.length
        if kernel.name == "count_pieces":
            job.counts[1] = 1 << 32 | 1
        if kernel.name == "sum_prefixes":
            job.values[:] = job.values.cumsum()
        if kernel.name == "find_row_starts":
            job.indptr[:] = job.rows.searchsorted(np.arange(job.indptr.size))
        if kernel.name == "list_cuts":
            job.rows[:] = np.arange(job.n_rows).repeat(np.diff(job.through, prepend=0))
            job.begins[:] = job.indptr[job.rows]
        if kernel.name == "relax" and job.sets_keys:
            job.keys.fill(np.inf)
        if kernel.name == "start_groups":
            job.unfinished.fill(1)


def use_host_addresses(monkeypatch):
    monkeypatch.setattr(structs, "address", lambda array: array.ctypes.data)


def operations():
    runtime = Backend.bind.__module__
    return {name: f for name, f in vars(Backend).items() if callable(f) and f.__module__ != runtime}


def rehearse_launchers(monkeypatch):
    """Have each operation run its launcher on the stand-in, and then answer in NumPy."""
    gpu = StandIn(Tuning())

    def rehearsed(name, in_numpy):
        def operation(backend, *arguments, **options):
            vars(Cuda)[name](gpu, *arguments, **options)
            return in_numpy(backend, *arguments, **options)

        return operation

    use_host_addresses(monkeypatch)
    for name, in_numpy in operations().items():
        monkeypatch.setattr(Backend, name, rehearsed(name, in_numpy))
