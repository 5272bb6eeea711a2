"""The suite's options, its workloads by name, and how a test records a table's row."""

import itertools
import os
import platform
from functools import cache
from pathlib import Path

import pytest
import scipy

import cugraphops as cgo

from . import timing, workloads

SCALES = {"small": 14, "full": 22}


def pytest_addoption(parser):
    default = "full" if workloads.ON_GPU else "small"
    parser.addoption("--size", choices=SCALES, default=default, help="of the generated workloads")
    parser.addoption("--data", type=Path, help="a folder with the real graphs and matrices")


def pytest_benchmark_update_machine_info(machine_info):
    versions = f"Python {platform.python_version()}, SciPy {scipy.__version__}"
    card = "no GPU"
    if info := cgo.device_info():
        cuda = ".".join(map(str, workloads.xp.cuda.nvrtc.getVersion()))
        card = f"{info.name}, CUDA {cuda}, CuPy {workloads.xp.__version__}"
    machine_info.clear()
    machine_info["summary"] = f"{card}, {os.cpu_count()} CPU cores, {versions}"


@cache
def catalogue(config):
    """Workloads by group and name, each built once."""
    scale, folder = SCALES[config.option.size], config.option.data
    groups = {
        "generated": workloads.recipes(scale),
        "stencils": workloads.stencils(scale),
        "real": workloads.real_graphs(folder) if folder else {},
    }
    return {
        key: {name: cache(make) for name, make in group.items()} for key, group in groups.items()
    }


def pytest_generate_tests(metafunc):
    """A test that takes `graph_name` runs on each graph, and `matrix_name` on each matrix."""
    groups = catalogue(metafunc.config)
    for argument, extra in (("graph_name", "real"), ("matrix_name", "stencils")):
        if argument in metafunc.fixturenames:
            metafunc.parametrize(argument, [*groups["generated"], *groups[extra]])


@pytest.fixture
def load(request):
    groups = catalogue(request.config).values()
    return lambda name: next(group[name] for group in groups if name in group)()


@pytest.fixture(scope="module")
def unloaded(request):
    """Drops the workloads that earlier tests have left, for a module that needs the whole card."""
    catalogue.cache_clear()
    workloads.release_memory()


@pytest.fixture(scope="session")
def scale(request):
    return SCALES[request.config.option.size]


@pytest.fixture
def data(request):
    return request.config.option.data or pytest.skip("needs --data")


class Row:
    """One row of a report's table. pytest-benchmark times the headline call and stores the row."""

    def __init__(self, benchmark, table, name):
        self.benchmark, self.cells = benchmark, {}
        benchmark.group = table
        benchmark.extra_info.update(table=table, row=name, cells=self.cells)

    def __setitem__(self, column, value):
        self.cells[column] = value

    def __getitem__(self, column):
        return self.cells[column]

    def headline(self, call, rounds=5):
        """The median wall-clock time after a warm-up, with the stream synchronised."""

        def finished():
            call()
            timing.wait()

        self.benchmark.pedantic(finished, rounds=rounds, warmup_rounds=1)
        return 1e3 * self.benchmark.stats.stats.median

    def once(self, call):
        """In place of `headline`: the time and the result of a single call."""
        return self.benchmark.pedantic(lambda: timing.once(call))


@pytest.fixture
def new_row(benchmark):
    return lambda table, name: Row(benchmark, table, name)


@pytest.fixture
def in_turn():
    """Make a call that takes no arguments from one that takes each of `values` in turn."""

    def cycling(call, values):
        turns = itertools.cycle(values)
        return lambda: call(next(turns))

    return cycling
