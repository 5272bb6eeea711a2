"""Every kernel compiles for each supported card, with the layouts that the launchers assume."""

import ctypes
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution
from itertools import chain, product
from pathlib import Path

import pytest

import cugraphops as cgo
from cugraphops._backends.cuda import signatures, sources
from cugraphops._backends.cuda.tuning import Mode

ARCHITECTURES = [75, 86, 90, 120]
PERSISTENT = [
    f"BLOCK == {signatures.LARGE_BLOCK}",
    f"LOCAL_BYTES == {signatures.LOCAL_BYTES}",
    f"sizeof(Tally) <= {signatures.TALLY_BYTES}",
    *(f"{mode.name} == {mode.value}" for mode in Mode),
]
ITEM = f"{signatures.ITEM_OFFSETS} * OFFSET_BYTES"
ASSUMED = {
    "search.cu": [*PERSISTENT, f"sizeof(Range) == {signatures.RANGE_OFFSETS} * OFFSET_BYTES"],
    "lanes.cu": [
        *PERSISTENT,
        f"MAX_COUNTED_LANES == {signatures.MAX_COUNTED_LANES}",
        f"sizeof(Cell) == 8 && sizeof(Piece) == {ITEM}",
    ],
    "solo.cu": [PERSISTENT[0]],
    "search_order.cu": [PERSISTENT[0], f"sizeof(RowPart) == {ITEM} && sizeof(Totals) == 12"],
    "relax.cu": [*PERSISTENT, f"sizeof(Entry) == {ITEM} && sizeof(Window) == 16"],
    "csr_product.cu": [
        f"BLOCK == {signatures.BLOCK}",
        "sizeof(Slice) == 8",
        f"DIAGONALS == {signatures.DIAGONALS} && NO_DIAGONAL == {signatures.NO_DIAGONAL}",
    ],
    "transport.cu": [f"BLOCK == {signatures.BLOCK} && TILE_COLUMNS == BLOCK"],
}
IS_REAL = """
template <class> struct IsReal { enum { value = 0 }; };
template <> struct IsReal<float> { enum { value = 1 }; };
template <> struct IsReal<double> { enum { value = 1 }; };
"""


def layout(struct):
    """C++ conditions that hold if the CUDA struct of the same name has the same layout."""
    name = struct.__name__
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for field, kind in struct._fields_:
        place = getattr(struct, field)
        yield f"sizeof({name}::{field}) == {place.size}"
        yield f"__INTADDR__(&(({name}*)0)->{field}) == {place.offset}"
        is_real = kind in (ctypes.c_float, ctypes.c_double)
        yield f"IsReal<decltype({name}::{field})>::value == {int(is_real)}"
        if issubclass(kind, ctypes.Structure):
            yield from layout(kind)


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
    assert (status, log.decode().strip("\0 \n")) == (0, "")
    ptx = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
    nvrtc.nvrtcGetPTX(program, ptx)
    return ptx.decode()


@pytest.mark.nvrtc
@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("file", signatures.MODULES)
def test_kernels_compile_with_the_declared_arguments(file, architecture):
    from cuda.bindings import nvrtc

    module = signatures.MODULES[file]
    conditions = [*layout(module.argument), *ASSUMED.get(file, [])]
    if module.cooperative:
        conditions += layout(signatures.Report)
    text = (
        sources.source_text(file) + IS_REAL + "".join(f"\nstatic_assert({c});" for c in conditions)
    )

    def parameters(variant):
        options = [*sources.options(variant, portable=False), f"-arch=sm_{architecture}"]
        entries = re.findall(r"\.entry (\w+)\((.*?)\)", compile_to_ptx(nvrtc, text, options), re.S)
        return {name: re.findall(r"\.param .*?(?:\[(\d+)\])?,?$", p, re.M) for name, p in entries}

    expected = {name: [str(ctypes.sizeof(module.argument))] for name in module.kernels}
    variants = [tuple(chain(*macros)) for macros in product(*(c.values() for c in module.choices))]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(parameters, variants)) == [expected] * len(variants)


@pytest.mark.nvrtc
@pytest.mark.parametrize("file", ["csr_product.cu", "transport.cu"])
@pytest.mark.parametrize("arithmetic", signatures.ARITHMETIC, ids="-".join)
def test_products_flush_no_small_values(file, arithmetic):
    from cuda.bindings import nvrtc

    variant = signatures.ARITHMETIC[arithmetic] + signatures.OFFSETS[4]
    options = [*sources.options(variant, portable=False), "-arch=sm_90"]
    ptx = compile_to_ptx(nvrtc, sources.source_text(file), options)
    flushing = set(re.findall(r"(\w+)\S*\.ftz", ptx))
    assert flushing <= ({"abs", "setp"} if "df64" in arithmetic else set())  # For isfinite.


def test_every_kernel_file_is_declared():
    assert {path.name for path in sources.FOLDER.glob("*.cu")} == set(signatures.MODULES)


def test_no_two_kernels_share_a_name():
    names = [name for module in signatures.MODULES.values() for name in module.kernels]
    assert sorted(names) == sorted(set(names))


def test_the_cuda_backend_overrides_every_operation():
    """Read as text, since importing it takes CuPy. NumPy's methods would be given GPU arrays."""
    text = Path(sources.__file__).with_name("backend.py").read_text("utf-8")
    operations = {name for name, member in vars(cgo.Backend).items() if callable(member)}
    assert operations <= set(re.findall(r"def (\w+)", text))


def test_an_edited_header_changes_the_text_that_the_cache_hashes(tmp_path, monkeypatch):
    before = sources.source_text("search.cu")
    monkeypatch.setattr(sources, "FOLDER", shutil.copytree(sources.FOLDER, tmp_path / "kernels"))
    assert sources.source_text("search.cu") == before
    with (sources.FOLDER / "arch.cuh").open("a") as header:
        header.write("constexpr int EDITED = 1;\n")
    assert "EDITED" in sources.source_text("search.cu")
