"""torch.nn's recurrent layers and cells, on birnn's kernels."""

from birnn.layers.ahead import precompile
from birnn.layers.cells import GRUCell, LSTMCell, RNNCell
from birnn.layers.convert import accelerate
from birnn.layers.custom import Recurrent
from birnn.layers.explanation import explain
from birnn.layers.modules import GRU, LSTM, RNN
from birnn.layers.support import bf16_pays

__all__ = [
    "GRU",
    "LSTM",
    "RNN",
    "GRUCell",
    "LSTMCell",
    "RNNCell",
    "Recurrent",
    "accelerate",
    "bf16_pays",
    "explain",
    "precompile",
]
