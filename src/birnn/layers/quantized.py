"""A module's int8 copy of its matrices, and how it is known to be up to date.

Edits through `.data` and fused optimisers change no version, so the values are fingerprinted too.
"""

from collections.abc import Callable, Sequence
from ctypes import c_int64
from functools import cache, partial
from typing import Any, NamedTuple

from torch import Tensor, nn

from birnn.kernels.cache import chore
from birnn.kernels.cpu import LANES
from birnn.kernels.precisions import Precision
from birnn.layers import memory
from birnn.layers.design import Design
from birnn.layers.weights import Checked

_EXACT_INPUT_SHARE = 0.25  # of the weights
_SMALL = 4096  # a matrix of no more weights is always read whole
_GLANCED_ROWS = 1024  # of each matrix
# A fingerprint costs a call some tenth of its time, so a call of more rows takes a closer look.
_GLANCE, _EVERY_ROW, _WHOLE = _LOOKS = range(3)
_ROWS_FOR_EVERY_ROW, _ROWS_FOR_WHOLE = 16, 1024


@cache
def has_exact_input(design: Design) -> bool:
    """Whether the first layer's input stays float32, which it does where that costs little.

    Raw features, such as a spectrum, can span more than 8 bits; states cannot.
    """
    weights = sum(design.shape(layer).weights for layer in range(design.layers))
    return design.shape(0).matrices[0].size <= _EXACT_INPUT_SHARE * weights


def _samples(matrices: list[Tensor], look: int) -> memory.Table:
    """A stride just short of whole rows drifts across all the columns."""
    entries: list[int] = []
    for matrix in matrices:
        rows, columns = matrix.shape
        apart = -(-rows // _GLANCED_ROWS) if look == _GLANCE else 1
        is_whole = look == _WHOLE or rows * columns <= _SMALL
        stride = LANES if is_whole else max(LANES, apart * columns - LANES)
        entries += matrix.data_ptr() >> 2, rows * columns, stride
    return memory.table(entries)


def _fingerprinter(samples: memory.Table) -> Callable[[], int]:
    return partial(
        chore("fingerprint"), c_int64(samples.address), c_int64(len(samples.integers) // 3)
    )


def _pack(
    design: Design, weights: Sequence[Tensor], precision: Precision
) -> dict[int, memory.Room]:
    """The panels of each matrix, by its place among the weights."""
    each, panels = len(design.weight_shapes(0)), {}
    for first in range(0, len(weights), each):
        shape = design.shape(first // each // design.directions, 0, 0, has_exact_input(design))
        for place, matrix in zip(design.weight_places, shape.matrices, strict=False):
            own = precision.unquantized if shape.exact_input and place == 0 else precision
            packed = own.pack_weights(weights[first + place].detach().numpy(), matrix.gates)
            room = panels[first + place] = memory.Room(packed.size)
            room.floats.reshape(packed.shape)[...] = packed
    return panels


class Copy(NamedTuple):
    panels: dict[int, memory.Room]
    fingerprints: list[int]  # for each look
    precision: Precision
    # What it was last found to be a copy of:
    checked: Checked
    versions: list[int] | None
    samples: list[memory.Table]
    table: memory.Table  # of the panels, and of the biases themselves

    def fingerprint(self, rows: int) -> tuple[Callable[[], int], int]:
        """What takes one for a call of so many rows, and what it should be."""
        look = (rows >= _ROWS_FOR_EVERY_ROW) + (rows >= _ROWS_FOR_WHOLE)
        return _fingerprinter(self.samples[look]), self.fingerprints[look]


def _versions(weights: Sequence[Tensor]) -> list[int] | None:
    """None where they are computed for each call, as a pruned weight is."""
    versions = []
    for weight in weights:
        if type(weight) is not nn.Parameter:
            return None
        if not weight.is_inference():
            versions.append(weight._version)
    return versions


class QuantizedWeights:
    def __init__(self) -> None:
        self._copy: Copy | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return QuantizedWeights, ()  # the copy suits only the CPU that made it

    def doubt(self) -> None:
        """Have the next call compare every weight."""
        self._copy = self._copy and self._copy._replace(versions=None)

    def of(
        self, checked: Checked, weights: Sequence[Tensor], precision: Precision, rows: int
    ) -> Copy:
        """The copy, for a call of so many rows. Threads may share it, for it never changes."""
        copy, versions = self._copy, _versions(weights)
        if copy and copy.checked is checked and versions is not None and copy.versions == versions:
            take, expected = copy.fingerprint(rows)
            if take() == expected:
                return copy
        matrices = [weight for weight in weights if weight.dim() == 2]
        samples = [_samples(matrices, look) for look in _LOOKS]
        fingerprints = [_fingerprinter(own)() for own in samples]
        found = fingerprints, precision, checked.design
        if copy and (copy.fingerprints, copy.precision, copy.checked.design) == found:
            panels = copy.panels
        else:
            panels = _pack(checked.design, weights, precision)
        table = memory.table(
            panels[place].start >> 2 if place in panels else address
            for place, address in enumerate(checked.table.integers)
        )
        copy = self._copy = Copy(panels, fingerprints, precision, checked, versions, samples, table)
        return copy
