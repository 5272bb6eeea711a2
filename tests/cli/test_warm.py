"""The command that fills the kernel cache."""

import pytest

import cugraphops as cgo
from cugraphops._cli import main, warm


def test_it_needs_a_gpu(has_gpu, capsys):
    if has_gpu:
        pytest.skip("there is one")
    assert main(["warm"]) == 2
    assert "need an NVIDIA GPU" in capsys.readouterr().err


@pytest.mark.gpu
def test_its_small_calls_run_on_the_card():
    for call in warm._small_calls():
        before = cgo.stats()["launches"]
        with cgo.use_backend("cuda"):
            call()
        assert cgo.stats()["launches"] > before, call
