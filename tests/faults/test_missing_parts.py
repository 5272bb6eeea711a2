"""A GPU machine that lacks the driver, a visible device, CuPy or NVRTC."""

import pytest

from tests.oracles import run_python

CHOICES = """
    import os, sys, warnings
    {damage}
    import cugraphops as cgo
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        graphs = [cgo.Graph([[0, 1], [0, 0]]) for _ in range(2)]
    print(graphs[1].backend, cgo.bfs(graphs[0], 0).max(), cgo.device_info())
    print(sum("using the CPU" in str(warning.message) for warning in caught))
    try:
        cgo.Graph([[1]], backend="cuda")
    except cgo.BackendUnavailableError as error:
        print(error)
"""
NO_NVRTC = """
    from cuda import pathfinder
    def load(name, find=pathfinder.load_nvidia_dynamic_lib):
        if name == "nvrtc":
            raise pathfinder.DynamicLibNotFoundError("libnvrtc.so was not found")
        return find(name)
    pathfinder.load_nvidia_dynamic_lib = load
"""
# What is done to the process, the warnings that "auto" then gives, and what "cuda" says.
DAMAGES = [
    pytest.param(
        "from cugraphops._backends.cuda import discovery; discovery._DRIVER = 'libmissing.so'",
        0,
        "install NVIDIA's driver",
        id="driver",
    ),
    pytest.param(
        "os.environ['CUDA_VISIBLE_DEVICES'] = ''",
        0,
        "CUDA_VISIBLE_DEVICES",
        id="device",
        marks=pytest.mark.gpu,
    ),
    pytest.param("sys.modules['cupy'] = None", 1, "install", id="CuPy", marks=pytest.mark.gpu),
    pytest.param(
        NO_NVRTC,
        1,
        "install",
        id="NVRTC",
        marks=pytest.mark.gpu,
    ),
]


@pytest.mark.parametrize(("damage", "warnings", "remedy"), DAMAGES)
def test_auto_uses_the_cpu_and_cuda_gives_the_remedy(damage, warnings, remedy):
    printed = run_python(CHOICES.format(damage=damage))
    assert printed[:4] == ["numpy", "1", "None", str(warnings)]
    assert remedy in " ".join(printed[4:])
