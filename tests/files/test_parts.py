"""Archives, lists of tables and folders of parts."""

import gzip
import io
import sys
import uuid
import zipfile

import pytest

import cugraphops as cgo
from tests.files.answers import lines, spelled
from tests.oracles import each, python, refused

pd = pytest.importorskip("pandas")

PARTS = {
    "one header": (["from,to / a,b", "from,to / b,c"], "a>b b>c"),
    "another order": (["from,to,cost / a,b,1", "cost,to,from / 2,c,b"], "a>b:1 b>c:2"),
    "other names": (["from,to / 1,2", "target,source / x,2"], "1>2 2>x"),
    "as split leaves them": (["to,from,cost / b,a,1", "c,b,2"], "a>b:1 b>c:2"),
    "a header of its own": ([":END_ID,:START_ID,:TYPE", "2,1,CALL"], "1>2/CALL"),
    "no header": (["1 2 a", "2 3 call 7"], "1>2/a 2>3/call"),
    "directions": (["# Undirected graph / 1 2", "2 3"], "1>2 2>1 2>3"),
}


def saved(folder, texts):
    paths = [folder / f"part{i}.csv" for i in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(lines(text))
    return paths


@each("case", PARTS)
def test_a_list_of_tables_is_one_graph(tmp_path, case):
    texts, expected = case
    assert spelled(cgo.read_graph(saved(tmp_path, texts))) == expected


def test_a_fault_in_a_list_names_its_file(tmp_path):
    with refused("line 2 of part1.csv has no weight"):
        cgo.read_graph(saved(tmp_path, ["from,to,cost / a,b,1", "from,to / b,c"]))
    with refused("part1.csv", "read it alone"):
        cgo.read_graph(saved(tmp_path, ["1 2", "p sp 2 1 / a 1 2 3"]))


def test_a_folder_of_parquet_parts_is_one_graph(tmp_path):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"src": [1, 2, 3], "dst": [2, 3, 4], "kind": ["a", "b", "a"]})
    frame.to_parquet(tmp_path, partition_cols=["kind"])
    (tmp_path / "_SUCCESS").touch()
    assert spelled(cgo.read_graph(tmp_path)) == "1>2/a 2>3/b 3>4/a"


def test_binary_ids_are_spelled_as_uuids(read):
    arrow, parquet = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))
    a, b = uuid.UUID(int=1), uuid.UUID(int=2**127)
    table = {
        "u": arrow.array([a.bytes], arrow.binary(16)),
        "v": arrow.array([b.bytes], arrow.binary(16)),
    }
    parquet.write_table(arrow.table(table), content := io.BytesIO())
    assert spelled(read(content.getvalue(), "e.parquet")) == f"{a}>{b}"


def test_a_zip_may_hold_what_macos_adds(read):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("data/x.sif", "a pp b\n")
        archive.writestr("__MACOSX/data/._x.sif", b"\0\5")
    assert spelled(read(packed.getvalue(), "data.zip")) == "a>b/pp"


def test_a_gz_may_have_many_members(read):
    packed = b"".join(gzip.compress(f"{i} {i + 1}\n".encode()) for i in range(700))
    assert read(packed, "edges.txt.gz").n_edges == 700


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize("megabytes", [400, 6000])
def test_unpacking_past_the_memory_is_refused_with_the_sizes(tmp_path, megabytes):
    (path := tmp_path / "e.txt.gz").write_bytes(
        gzip.compress(b"1 2\n" * 2_500_000) * (megabytes // 10)
    )
    script = (
        "import resource, sys, cugraphops, pandas; "
        "used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize(); "
        "resource.setrlimit(resource.RLIMIT_AS, (used + 10**9,) * 2); "
        "cugraphops.read_graph(sys.argv[1], backend='numpy')"
    )
    message = python("-c", script, str(path)).stderr.splitlines()[-1]
    assert message.startswith("MemoryError")
    assert f"{path.stat().st_size:,} bytes that unpack to about" in message
