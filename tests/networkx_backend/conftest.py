import pytest

pytest.importorskip("networkx")
