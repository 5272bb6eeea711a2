"""What users are told about their card and their CuPy, with stand-ins for both."""

import sys
from types import SimpleNamespace

import pytest

import cugraphops as cgo
from cugraphops._backends import dispatch, host_memory
from cugraphops._backends.cuda import discovery
from tests.oracles import each


@pytest.fixture
def machine(monkeypatch):
    """A function that sets a machine up, and returns a list of what is then compiled on it."""

    def set_up(installed=("cupy-cuda12x",), version="14.2.0", card=(7, 5), error=None, shared=0):
        compiled = []

        def compile_module(code):
            compiled.append(code)
            if error:
                raise error
            return SimpleNamespace(compile=lambda: None)

        properties = {"name": b"Test card", "major": card[0], "minor": card[1], "warpSize": 32}
        properties |= {"multiProcessorCount": 40, "maxThreadsPerBlock": 1024}
        cuda = SimpleNamespace(
            Device=lambda: SimpleNamespace(attributes={"Integrated": shared}),
            runtime=SimpleNamespace(
                getDevice=lambda: 0,
                getDeviceProperties=lambda number: properties,
                memGetInfo=lambda: (1000, 16000),
            ),
        )
        cupy = SimpleNamespace(__version__=version, cuda=cuda, RawModule=compile_module)
        found = [SimpleNamespace(metadata={"Name": name}) for name in (*installed, "cupy-xarray")]
        monkeypatch.setitem(sys.modules, "cupy", cupy if version else None)
        monkeypatch.setitem(sys.modules, "cupy.cuda", cuda)
        monkeypatch.setattr(discovery, "_start_driver", lambda: 0)
        monkeypatch.setattr(discovery, "distributions", lambda: found)
        monkeypatch.setattr(dispatch, "_loaded", {})
        return compiled

    return set_up


def refusal():
    with pytest.raises(cgo.BackendUnavailableError) as caught:
        cgo.Graph([[1]], backend="cuda")
    with pytest.warns(RuntimeWarning, match="using the CPU"):
        assert cgo.BitTensor.zeros((1,)).backend == "numpy"
    return str(caught.value)


class OldDriver(Exception):
    status = 35


UPGRADES = {
    "old": ({"version": "14.0.1"}, 'pip install --upgrade "cupy-cuda12x>=14.2"'),
    "old-13": ({"version": "14.1.0", "installed": ["cupy_cuda13x"]}, '"cupy-cuda13x>=14.2"'),
    "conda": ({"version": "13.6.0", "installed": ["cupy"]}, "conda"),
    "no-toolkit": ({"error": OSError("no NVRTC")}, '"cupy-cuda12x[ctk]>=14.2"'),
    "no-import": ({"version": None}, '"cupy-cuda12x[ctk]>=14.2"'),
}
REPLACEMENTS = {
    "discontinued": {"version": "13.6.0", "installed": ["cupy-cuda11x"]},
    "two": {"version": None, "installed": ["cupy-cuda12x", "cupy-cuda13x"]},
    "old-driver": {"error": OldDriver(), "installed": ["cupy-cuda13x"]},
}


@each("case", UPGRADES)
def test_the_cupy_that_is_there_is_upgraded(case, machine):
    options, remedy = case
    compiled = machine(**options)
    message = refusal()
    assert remedy in message
    assert "nvidia-smi" not in message
    assert bool(compiled) == ("error" in options)


@each("options", REPLACEMENTS)
def test_a_cupy_that_cannot_stay_is_uninstalled_first(options, machine):
    machine(**options)
    assert f"pip uninstall {' '.join(options['installed'])}, and then install" in refusal()


def test_without_cupy_the_extras_are_advised(machine):
    machine(installed=[], version=None)
    assert "[cuda12] or [cuda13]" in refusal()


@pytest.mark.parametrize("version", ["13.6.0", "14.2.0"])
def test_an_old_card_is_named_before_anything_is_compiled_or_advised(version, machine):
    compiled = machine(version=version, card=(7, 0))
    message = refusal()
    assert "Test card is too old" in message
    assert "7.0" in message
    assert "7.5" in message
    assert "install" not in message
    assert not compiled


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports the host's figure")
@pytest.mark.parametrize(("shared", "free"), [(0, 1000), (1, 9000)])
def test_a_card_that_shares_the_hosts_memory_has_the_hosts_free(shared, free, machine, monkeypatch):
    machine(shared=shared)
    discovery.require_cuda()
    monkeypatch.setattr(host_memory, "free_bytes", lambda: 9000)
    monkeypatch.setitem(dispatch._loaded, "cuda", cgo.Backend())
    info = cgo.device_info()
    assert (info.free_memory, info.total_memory) == (free, 16000)
