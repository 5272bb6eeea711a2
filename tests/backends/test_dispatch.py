"""Choosing, registering and inspecting backends."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cugraphops as cgo
from tests.oracles import path, refused, run_python

MAKERS = [
    lambda **options: cgo.Graph(np.eye(2), **options),
    lambda **options: cgo.Graph.from_csr([0, 1], [0], **options),
    lambda **options: cgo.Graph.from_edges([0], [1], **options),
    lambda **options: cgo.BitTensor.zeros((2,), **options),
    lambda **options: cgo.BitTensor.from_dense([True], **options),
    lambda **options: cgo.BitTensor.from_indices((2,), ([1],), **options),
    lambda **options: cgo.BitTensor.from_words([1], (2,), **options),
    lambda **options: cgo.CsrOperator(np.eye(2), **options),
    lambda **options: cgo.TransportOperator(2, 2, **options),
]


class Counting(cgo.Backend):
    """The NumPy reference, counting its instances and its searches."""

    instances = searches = 0

    def __init__(self):
        super().__init__()
        Counting.instances += 1

    def search(self, edges, sources, rules):
        Counting.searches += 1
        return super().search(edges, sources, rules)


@pytest.fixture(scope="module", autouse=True)
def _register():
    cgo.register_backend("counting", Counting)
    cgo.register_backend("plain", cgo.Backend)


@pytest.fixture
def automatic(has_gpu):
    return "cuda" if has_gpu else "numpy"


def chosen():
    return cgo.BitTensor.zeros((1,)).backend


@pytest.mark.parametrize("make", MAKERS)
def test_argument_beats_context_beats_environment_beats_auto(make, automatic, monkeypatch):
    assert make().backend == automatic
    monkeypatch.setenv("CUGRAPHOPS_BACKEND", "plain")
    assert make().backend == "plain"
    with cgo.use_backend("counting"):
        assert make().backend == "counting"
        assert make(backend="numpy").backend == "numpy"
        assert make(backend="auto").backend == automatic


def test_use_backend_nests_and_unwinds_on_an_error(automatic):
    with cgo.use_backend("plain"):
        with pytest.raises(KeyError), cgo.use_backend("counting"):
            raise KeyError
        assert chosen() == "plain"
    assert chosen() == automatic


def test_use_backend_is_per_thread(automatic):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(chosen).result() == automatic
        with cgo.use_backend("plain"):
            assert (chosen(), pool.submit(chosen).result()) == ("plain", automatic)


def test_use_backend_is_per_task():
    async def choose(name):
        with cgo.use_backend(name):
            await asyncio.sleep(0)
            return chosen()

    async def both():
        return await asyncio.gather(choose("plain"), choose("counting"))

    assert asyncio.run(both()) == ["plain", "counting"]


def test_a_backend_registered_by_call_does_the_work():
    assert {"numpy", "counting"} <= set(cgo.available_backends())
    g, before = path(3).graph(backend="counting"), Counting.searches
    with cgo.use_backend("numpy"):
        assert cgo.bfs(g, 0).tolist() == [0, 1, 2]
        assert g.T.backend == "counting"
    with cgo.use_backend("counting"):
        assert cgo.bfs(path(3).matrix(), 1).tolist() == [-1, 0, 1]
    assert (Counting.searches - before, Counting.instances) == (2, 1)


def test_a_backend_registered_by_entry_point_loads_on_first_use(tmp_path):
    (tmp_path / "acme_backend.py").write_text(
        "import cugraphops\n"
        "class Acme(cugraphops.Backend):\n"
        "    def search(self, edges, sources, rules):\n"
        "        print('searched')\n"
        "        return super().search(edges, sources, rules)\n"
    )
    info = tmp_path / "acme_backend-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-backend\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[cugraphops.backends]\nacme = acme_backend:Acme\nbroken = acme_backend:Missing\n"
    )
    code = """
        import sys, cugraphops as cgo
        print("acme_backend" in sys.modules)
        g = cgo.Graph.from_edges([0], [1])
        print(g.backend, *cgo.bfs(g, 0), *sorted(cgo.available_backends()))
    """
    printed = run_python(code, tmp_path, CUGRAPHOPS_BACKEND="acme", CUDA_VISIBLE_DEVICES="")
    assert printed == ["False", "searched", "acme", "0", "1", "acme", "numpy"]


def test_importing_and_the_numpy_backend_load_no_cupy():
    code = """
        import sys, cugraphops as cgo
        print("cupy" in sys.modules)
        with cgo.use_backend("numpy"):
            print(*cgo.bfs([[0, 1], [0, 0]], 0), *cgo.TransportOperator(1, 1) @ [2.0])
        print("cupy" in sys.modules)
    """
    assert run_python(code) == ["False", "0", "1", "2.0", "2.0", "False"]


def test_without_a_gpu_auto_is_silent_and_cuda_is_refused():
    code = """
        import warnings, cugraphops as cgo
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            g = cgo.Graph([[1]])
        print(g.backend, cgo.device_info(), sum("cupy" not in w.filename for w in caught))
        for call in (
            lambda: cgo.Graph([[1]], backend="cuda"),
            lambda: cgo.bfs(g, 0, device=True),
            lambda: cgo.BitTensor.zeros((1,)).to_dense(device=True),
        ):
            try:
                call()
            except cgo.BackendUnavailableError as error:
                print(isinstance(error, RuntimeError))
    """
    assert run_python(code, CUDA_VISIBLE_DEVICES="") == ["numpy", "None", "0", *["True"] * 3]


@pytest.mark.gpu
def test_a_gpu_that_cannot_be_used_gives_one_warning():
    code = """
        import sys, warnings
        sys.modules["cupy"] = None  # as if it were not installed
        import cugraphops as cgo
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            print(cgo.Graph([[1]]).backend, cgo.Graph([[1]]).backend)
        print(*("cupy" in str(w.message).lower() for w in caught))
    """
    assert run_python(code) == ["numpy", "numpy", "True"]


def test_a_named_backend_that_cannot_start_raises():
    def factory():
        raise cgo.BackendUnavailableError("no accelerator is plugged in")

    cgo.register_backend("unplugged", factory)
    assert "unplugged" not in cgo.available_backends()
    with refused("plugged in", error=cgo.BackendUnavailableError), cgo.use_backend("unplugged"):
        cgo.bfs(np.eye(2), 0)


def test_an_unknown_backend_is_refused_however_it_is_named(monkeypatch):
    with refused("backend", "opencl", "numpy", error=ValueError):
        cgo.Graph(np.eye(2), backend="opencl")
    with refused("opencl", error=ValueError), cgo.use_backend("opencl"):
        chosen()
    monkeypatch.setenv("CUGRAPHOPS_BACKEND", "opencl")
    with refused("opencl", error=ValueError):
        chosen()


@pytest.mark.parametrize("name", ["auto", "cuda", "numpy"])
def test_built_in_names_cannot_be_registered(name):
    with refused(name, error=ValueError):
        cgo.register_backend(name, cgo.Backend)


def test_stats_are_running_totals(backend):
    g = path(3).graph()
    before = cgo.stats()
    cgo.bfs(g, 0)
    after = cgo.stats()
    assert set(after) == {"calls", "launches", "compiles", "bytes_to_device", "bytes_to_host"}
    assert after["calls"] == {**before["calls"], backend: before["calls"].get(backend, 0) + 1}
    for total in ("launches", "bytes_to_host"):
        assert (after[total] > before[total]) == (backend == "cuda")


@pytest.mark.gpu
def test_a_graph_is_uploaded_once_and_kernels_compile_once():
    start = cgo.stats()
    g = path(5000).graph(backend="cuda")
    cgo.bfs(g, 0, max_depth=2)
    warm = cgo.stats()
    cgo.bfs(g, 1, max_depth=2)
    again = cgo.stats()
    assert warm["bytes_to_device"] - start["bytes_to_device"] >= 4 * g.n_edges
    assert again["bytes_to_device"] - warm["bytes_to_device"] < 4 * g.n_edges
    assert again["compiles"] == warm["compiles"]


@pytest.mark.gpu
def test_device_info_describes_the_card():
    import cupy

    info, card = cgo.device_info(), cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)
    assert info.name == card["name"].decode()
    assert info.compute_capability == (card["major"], card["minor"])
    assert info.multiprocessors == card["multiProcessorCount"]
    assert (info.warp_size, info.max_threads_per_block) == (32, card["maxThreadsPerBlock"])
    assert 0 < info.free_memory <= info.total_memory


def test_importing_the_package_loads_nothing_else():
    code = (
        "import sys, cugraphops; print(*{'numpy', 'scipy', 'cugraphops._base'} & set(sys.modules))"
    )
    assert run_python(code) == []


def test_every_export_is_listed_and_pickles_under_the_packages_name():
    assert set(cgo.__all__) <= set(dir(cgo))
    for export in (getattr(cgo, name) for name in cgo.__all__):
        assert not callable(export) or pickle.loads(pickle.dumps(export)).__module__ == "cugraphops"


def test_threads_may_make_their_first_calls_together():
    code = """
        import cugraphops as cgo
        from concurrent.futures import ThreadPoolExecutor
        names = ["Graph", "CsrOperator", "csgraph", "Backend", "read_graph", "accelerate"]
        print(len(list(ThreadPoolExecutor(6).map(lambda name: getattr(cgo, name), names))))
    """
    assert run_python(code) == ["6"]
