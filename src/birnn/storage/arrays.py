"""Several parts' arrays in one file, told apart by a prefix."""

from typing import TypeVar

import numpy as np

Arrays = dict[str, np.ndarray]
Array = TypeVar("Array")


def section(arrays: dict[str, Array], prefix: str) -> dict[str, Array]:
    """The arrays named `prefix.*`, without the prefix."""
    start = len(prefix) + 1
    return {name[start:]: array for name, array in arrays.items() if name[:start] == f"{prefix}."}


def prefixed(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}
