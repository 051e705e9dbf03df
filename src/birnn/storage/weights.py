"""A module's weights as arrays for a model folder, at a byte each."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch

from birnn.storage.arrays import Arrays
from birnn.storage.saved import DamageError

Sizes = TypeVar("Sizes")
Module = TypeVar("Module", bound=torch.nn.Module)

_SCALE = ":scale"


def pack_weights(state: dict[str, torch.Tensor]) -> Arrays:
    """Matrices become int8 with a scale for each row; the rest stays as it is."""
    arrays = {}
    for name, tensor in state.items():
        array = tensor.detach().cpu().numpy()
        if array.ndim == 2:
            scale = np.abs(array).max(axis=1, keepdims=True).clip(min=1e-12) / np.float32(127)
            arrays[name + _SCALE] = scale
            array = np.rint(array / scale).astype(np.int8)
        arrays[name] = array
    return arrays


def unpack_weights(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {
        name: torch.from_numpy(array * arrays[name + _SCALE] if name + _SCALE in arrays else array)
        for name, array in arrays.items()
        if not name.endswith(_SCALE)
    }


def load_weights(module: torch.nn.Module, weights: dict[str, torch.Tensor]) -> None:
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise DamageError("the weights do not fit the network's sizes") from error


def build(kind: Callable[[Sizes], Module], sizes: Sizes, packed_weights: Arrays) -> Module:
    """Ready for inference, and made without touching the caller's random state."""
    with torch.random.fork_rng(devices=[]):
        try:
            module = kind(sizes)
        except (ValueError, RuntimeError) as error:
            raise DamageError(f"no network has its sizes: {error}") from error
    load_weights(module, unpack_weights(packed_weights))
    for layer in module.modules():
        if isinstance(layer, torch.nn.Linear):  # one row times columns is twice as fast
            layer.weight.data = layer.weight.data.T.contiguous().T
    return module.eval().requires_grad_(False)
