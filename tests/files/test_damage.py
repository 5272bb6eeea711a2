"""A damaged file gives a graph or a refusal, never another error."""

import random

import pytest

from tests.oracles import each

pytest.importorskip("pandas")

FILES = {
    "csv": ("e.csv", 'Title\n\n"from";"to";cost\n"a b";"c";1,5\n"c";"d";2\n'),
    "SNAP": ("e.txt", "# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n"),
    "mtx": ("e.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1.5\n2 3 2\n"),
    "DIMACS": ("e.gr", "p sp 3 2\na 1 2 5\na 2 3 6\n"),
}
SLIPS = [*',;\t| "\n\r#%-.09a²\x0c\xa0', "", "9" * 20, "nan", "source", '" "']


@pytest.mark.filterwarnings("ignore:line . declares")
@each("file", FILES)
def test_random_slips(read, file):
    (name, clean), rng, refusals = file, random.Random(0), 0
    for _ in range(200):
        text = clean
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(SLIPS) + text[at + rng.randrange(3) :]
        try:
            assert read(text, name, backend="numpy").n_edges <= len(text.splitlines())
        except (ValueError, MemoryError) as error:
            assert name in str(error)
            refusals += 1
    assert 0 < refusals < 200
