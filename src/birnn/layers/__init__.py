"""torch.nn's recurrent layers, on birnn's kernels."""

from birnn.layers.convert import accelerate
from birnn.layers.modules import GRU, LSTM, RNN
from birnn.layers.support import bf16_pays

__all__ = ["GRU", "LSTM", "RNN", "accelerate", "bf16_pays"]
