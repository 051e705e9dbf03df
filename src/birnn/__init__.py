"""Bidirectional recurrent networks, done right and fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from birnn.errors import InputError

if TYPE_CHECKING:
    from birnn.causality import assert_causal, check_causal
    from birnn.correct import Corrector
    from birnn.fill import Filler
    from birnn.layers import (
        GRU,
        LSTM,
        RNN,
        GRUCell,
        LSTMCell,
        RNNCell,
        accelerate,
        explain,
        precompile,
    )
    from birnn.tagger import Tagger

__all__ = [
    "GRU",
    "LSTM",
    "RNN",
    "Corrector",
    "Filler",
    "GRUCell",
    "InputError",
    "LSTMCell",
    "RNNCell",
    "Tagger",
    "accelerate",
    "assert_causal",
    "check_causal",
    "explain",
    "precompile",
]

# Names load on first use, so that `birnn --help` imports neither torch nor Numba.
_PACKAGES = {
    "causality": ("assert_causal", "check_causal"),
    "correct": ("Corrector",),
    "fill": ("Filler",),
    "layers": (
        "GRU",
        "LSTM",
        "RNN",
        "GRUCell",
        "LSTMCell",
        "RNNCell",
        "accelerate",
        "explain",
        "precompile",
    ),
    "tagger": ("Tagger",),
}


def __getattr__(name: str) -> Any:
    for package, names in _PACKAGES.items():
        if name in names:
            return getattr(import_module(f"birnn.{package}"), name)
    raise AttributeError(f"module 'birnn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
