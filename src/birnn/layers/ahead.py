"""Compiling kernels before the first call, as a container's build does."""

from itertools import product

from torch import nn

from birnn.kernels.cache import CHORES, chore, load
from birnn.kernels.precisions import precision_for
from birnn.layers.accelerated import Accelerated
from birnn.layers.convert import check_is_module
from birnn.layers.design import STOCK_CELLS


def precompile(model: nn.Module | None = None, *, training: bool = False) -> None:
    """Put in the cache every kernel that an accelerated model could need, or any model could.

    >>> birnn.precompile(birnn.accelerate(model))
    """
    cells = set(STOCK_CELLS.values())
    if model is not None:
        check_is_module(model, "precompile")
        cells = {m._kernel_design().cell for m in model.modules() if isinstance(m, Accelerated)}
        if not cells:
            raise ValueError("the model has none of birnn's layers: call birnn.accelerate first")
    kernels = [
        ("forward", "int8"),
        *product(("forward", "backward")[: 1 + training], ("float32", "bf16")),
    ]
    for cell, (loop, precision) in product(cells, kernels):
        load(loop, cell, precision_for(precision))
    for name in CHORES:
        chore(name)
