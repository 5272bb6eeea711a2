"""Every kernel compiles for each supported card, with the layouts that the launchers assume."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution

import numpy as np
import pytest
import scipy.sparse as sp

import cugraphops as cgo
from cugraphops._backends.cuda import kernels, sources
from cugraphops._backends.cuda.backend import LOCAL_BYTES
from cugraphops._backends.cuda.tuning import Tuning
from cugraphops._backends.cuda.variants import ARITHMETIC, STAGE, variants
from cugraphops._engines.betweenness.by_block import COUNT_BYTES, SWEEP_BYTES
from cugraphops._engines.cores import PEELED_BYTES
from cugraphops._engines.multi_source import recorders
from cugraphops._engines.products import jagged, stencil
from cugraphops._engines.routing.searches import ERRAND_BYTES, FLOW_BYTES
from cugraphops._engines.scans import SIEVE_RUN
from cugraphops._engines.vectors.workspace import MOST_POSTED, MOST_SCALARS, Workspace
from tests.engines.declared import KERNELS
from tests.engines.stand_in import StandIn, use_host_addresses
from tests.linalg.calls import CALLS

ARCHITECTURES = [75, 86, 90, 120]
ALL_FILES = sorted(p.relative_to(sources.FOLDER).as_posix() for p in sources.FOLDER.rglob("*.cu*"))
KERNEL_FILES = [file for file in ALL_FILES if file.endswith(".cu")]
ITEM = f"{kernels.ITEM_OFFSETS} * OFFSET_BYTES"
#: The sizes that the launchers share with the kernels.
ASSUMED = [
    f"BLOCK == {kernels.BLOCK} && LARGE_BLOCK == {kernels.LARGE_BLOCK}",
    f"LOCAL_BYTES == {LOCAL_BYTES}",
    *(f"{mode.name} == {mode.value}" for mode in kernels.Mode),
    *(
        f"3 * sizeof({n}::Tally) <= {kernels.TALLIES_BYTES}"
        for n in ("bfs", "multi_source", "network", "relations", "sssp")
    ),
    *(f"sizeof({n}::Entry) == {kernels.RANGE_OFFSETS} * OFFSET_BYTES" for n in ("bfs", "network")),
    f"sizeof(network::PathCount) == {COUNT_BYTES} && sizeof(network::Sweep) == {SWEEP_BYTES}",
    f"sizeof(network::Peeled) <= {PEELED_BYTES}",
    *(f"sizeof({item}) == {ITEM}" for item in ("RowPart", "multi_source::Piece", "sssp::Entry")),
    "sizeof(bfs::Post) == 16 && sizeof(multi_source::Cell) == 8 && sizeof(sssp::Window) == 16",
    "sizeof(relations::Column) == 16 && sizeof(relations::Hop) + sizeof(relations::Summary) == 20",
    f"sizeof(sssp::Errand) == {ERRAND_BYTES} && sizeof(sssp::Flow) == {FLOW_BYTES}",
    f"multi_source::MAX_COUNTED_LANES == {recorders.MAX_COUNTED_LANES}",
    f"multi_source::MAX_PLANES == {recorders.MAX_PLANES}",
    f"products::DIAGONALS == {jagged.DIAGONALS} && products::NO_DIAGONAL == {jagged.NO_DIAGONAL}",
    f"products::MODELS == {stencil.MODELS} && sizeof(products::Model) == {stencil.MODEL_BYTES}",
    f"vectors::MOST_SCALARS == {MOST_SCALARS} && vectors::MOST_POSTED == {MOST_POSTED}",
    "sizeof(bfs::Progress) == 20",
    f"SIEVE_RUN == {SIEVE_RUN}",
    "sizeof(products::Slice) == 8 && products::TILE_COLUMNS == BLOCK",
]


def compile_to_ptx(nvrtc, text, options):
    """Compile all the way to machine code, which catches what only the assembler refuses."""
    for package, folder in [("runtime", "cuda_runtime"), ("cccl", "cuda_cccl")]:
        headers = distribution(f"nvidia-cuda-{package}-cu12").locate_file(
            f"nvidia/{folder}/include"
        )
        options = [*options, f"-I{headers}"]
    options += ["--device-as-default-execution-space", "-ftz=true"]  # As CuPy does.
    _, program = nvrtc.nvrtcCreateProgram(text.encode(), b"kernel.cu", 0, [], [])
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [o.encode() for o in options])
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    if (message := log.decode().strip("\0 \n")) or status:
        pytest.fail(message, pytrace=False)
    ptx = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
    nvrtc.nvrtcGetPTX(program, ptx)
    return ptx.decode()


def compiled(text, macros, architecture):
    from cuda.bindings import nvrtc

    text = sources.with_macros(text, {*macros, "PORTABLE=0"})
    return compile_to_ptx(nvrtc, text, [*sources.OPTIONS, f"-arch=sm_{architecture}"])


@pytest.mark.nvrtc
@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("file", sorted({*KERNELS, *KERNEL_FILES}))
def test_kernels_compile_with_the_declared_arguments(file, architecture):
    assert file in KERNELS, "no Kernel names this file"

    def parameters(macros):
        ptx = compiled(sources.source_text(file), macros, architecture)
        entries = re.findall(r"\.entry (\w+)\((.*?)\)", ptx, re.S)
        return {name: re.findall(r"\.param .*?(?:\[(\d+)\])?,?$", p, re.M) for name, p in entries}

    expected = {kernel.name: [str(kernel.argument.size)] for kernel in KERNELS[file]}
    some, turn = variants(file), ARCHITECTURES.index(architecture)
    if turn:  # The oldest card gets every variant, and the others share them.
        some = some[turn % len(some) :: len(ARCHITECTURES)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(parameters, some)) == [expected] * len(some)


@pytest.mark.nvrtc
@pytest.mark.parametrize(("offsets", "step"), [(4, 1), (8, -1)])
def test_all_files_go_together_in_either_order_with_the_assumed_sizes(offsets, step):
    included = set()
    text = "\n".join(sources.source_text(file, included) for file in ALL_FILES[::step])
    text += "".join(f"\nstatic_assert({condition});" for condition in ASSUMED)
    macros = {f"OFFSET_BYTES={offsets}", "VECTOR=4", "EXACT=1", "RULE=Labels", *ARITHMETIC[0]}
    macros |= {"STORED=double", *STAGE}
    assert ".entry search(" in compiled(text, macros, 90)


@pytest.mark.nvrtc
@pytest.mark.parametrize(
    "file", ["products/csr.cu", "products/stencil.cu", "products/transport.cu"]
)
@pytest.mark.parametrize("arithmetic", ARITHMETIC, ids=" ".join)
def test_products_flush_no_small_values(file, arithmetic):
    ptx = compiled(sources.source_text(file), {"OFFSET_BYTES=4", *arithmetic}, 90)
    flushing = set(re.findall(r"(\w+)\S*\.ftz", ptx))
    assert flushing <= ({"abs", "setp"} if "SUM=Df64" in arithmetic else set())  # For isfinite.


@pytest.mark.nvrtc
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_every_stage_of_the_solvers_compiles(dtype, monkeypatch):
    gpu, run = StandIn(Tuning()), Workspace.run

    def traced_too(state, step, times=1):
        twin = gpu.workspace(state._values._dtype)
        twin.update(**{name: v for name, v in vars(state._values).items() if name != "_dtype"})
        twin.run(step)
        return run(state, step, times)

    use_host_addresses(monkeypatch)
    monkeypatch.setattr(Workspace, "run", traced_too)
    with cgo.use_backend("subclass"):
        for call in CALLS.values():
            call(cgo.linalg, sp.diags_array(np.arange(9, 15).astype(dtype)), np.ones(6, dtype))
    assert len(gpu.stages) > 15
    text = sources.source_text("vectors/fused.cu")
    with ThreadPoolExecutor(2) as pool:
        assert all(
            ".entry fused(" in ptx
            for ptx in pool.map(lambda macros: compiled(text, macros, 75), gpu.stages)
        )


@pytest.mark.parametrize("file", KERNEL_FILES)
def test_each_kernel_is_declared_with_the_struct_that_it_takes(file):
    head = r'extern "C" __global__ void\s+(?:__launch_bounds__\([^{]*?\)\s+)?'
    found = re.findall(
        head + r"(\w+)\(const (?:__grid_constant__ )?(\w+) \w+\)", sources.source_text(file)
    )
    declared = {(kernel.name, kernel.argument.__name__) for kernel in KERNELS.get(file, [])}
    assert {(name, f"{struct}Args") for name, struct in found} == declared


def test_each_struct_has_the_fields_of_its_name():
    text = "".join((sources.FOLDER / file).read_text("utf-8") for file in ALL_FILES)
    uses = re.findall(r"(\w+) \{\s*FIELDS\((\w+)\)", text)
    assert len(uses) == text.count("FIELDS(") > 0
    assert [use for use in uses if f"{use[0]}Args" != use[1]] == []


def test_an_edited_header_changes_the_text_that_the_cache_hashes(tmp_path, monkeypatch):
    before = sources.source_text("bfs/search.cu")
    monkeypatch.setattr(sources, "FOLDER", shutil.copytree(sources.FOLDER, tmp_path / "kernels"))
    assert sources.source_text("bfs/search.cu") == before
    with (sources.FOLDER / "common/arch.cuh").open("a") as header:
        header.write("constexpr int EDITED = 1;\n")
    assert "EDITED" in sources.source_text("bfs/search.cu")
