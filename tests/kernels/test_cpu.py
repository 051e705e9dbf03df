import pytest

from birnn.errors import InputError
from birnn.kernels import cpu

AVX2 = {"sse2": True, "avx2": True, "fma": True, "avx512bw": False}


@pytest.mark.parametrize(
    ("features", "name"),
    [
        (AVX2 | {"avx512bw": True}, "avx512"),
        (AVX2, "avx2"),
        (AVX2 | {"fma": False}, "sse"),
        ({"neon": True}, "neon"),
        ({}, "neon"),  # LLVM lists no features on Apple silicon
    ],
)
def test_the_widest_instruction_set_is_chosen(features, name, monkeypatch):
    monkeypatch.setattr(cpu, "_host_features", lambda: features)
    monkeypatch.delenv("BIRNN_CPU", raising=False)
    assert cpu.this_cpu.__wrapped__().instructions is cpu.INSTRUCTION_SETS[name]


def test_an_instruction_set_that_the_cpu_lacks_is_refused(monkeypatch):
    monkeypatch.setattr(cpu, "_host_features", lambda: AVX2)
    monkeypatch.setenv("BIRNN_CPU", "avx512")
    with pytest.raises(InputError, match="runs only: avx2, sse"):
        cpu.this_cpu.__wrapped__()
