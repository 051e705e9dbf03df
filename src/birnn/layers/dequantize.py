"""Taking back the modules that `torch.ao.quantization.quantize_dynamic` has replaced."""

from typing import Any

import torch
from torch import nn

_PACKAGE = "torch.ao.nn.quantized.dynamic.modules.rnn"  # known by name, for it is being retired
_LAYER_OPTIONS = "num_layers", "batch_first", "dropout", "bidirectional"


def quantized_kind(module: nn.Module) -> type | None:
    """The quantized class that this module's is, or derives from."""
    kinds = (kind for kind in type(module).__mro__ if kind.__module__ == _PACKAGE)
    return next((kind for kind in kinds if hasattr(kind, "get_weight")), None)


def dequantize(module: Any) -> None:
    """Make it torch.nn's module of the same name, in place, with the weights frozen."""
    names = "input_size", "hidden_size", "bias", "nonlinearity", *_LAYER_OPTIONS
    options = {name: getattr(module, name) for name in names if hasattr(module, name)}
    plain = getattr(nn, type(module).__name__)(**options, device="meta")
    stored = module.get_weight() | module.get_bias()
    weights = {name: stored[name].detach().dequantize().clone() for name in plain.state_dict()}
    with torch.no_grad():
        plain.load_state_dict(weights, assign=True)
    plain.requires_grad_(False).train(module.training)
    # Its hooks stay. Everything else of nn.Module's, and the sizes, come from the plain one.
    kept = {name: value for name, value in vars(module).items() if "hook" in name}
    module.__class__, module.__dict__ = type(plain), vars(plain) | kept
