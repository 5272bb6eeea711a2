import pytest

import cugraphops as cgo


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file, exactly as given, and read it as a graph."""

    def write_and_read(content, name="edges.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return cgo.read_graph(path, **options)

    return write_and_read
