"""tanh, sigmoid and relu on vectors. They saturate exactly, and NaN stays NaN."""

import math

import numpy as np

from birnn.kernels.vector import WORDS, Vector

# Adding this rounds to an integer and leaves it, biased as an exponent, in the low bits.
_ROUNDER = 1.5 * 2**23 + 127
_LARGEST_EXPONENT = 124


def _exp(x: Vector, factor: float) -> tuple[Vector, Vector, Vector]:
    """exp(factor * x) as power * (even + odd) / (even - odd), whose division the caller shares."""
    to_base_two = factor / math.log(2)
    limit = _LARGEST_EXPONENT / abs(to_base_two)
    exponent = x.at_most(limit).at_least(-limit) * to_base_two
    rounded = exponent + _ROUNDER
    power = x.with_bits(x.builder.shl(rounded.bits, WORDS(23)))
    odd = exponent - (rounded - _ROUNDER)  # from -1/2 to 1/2

    def exact_even(square: np.ndarray) -> np.ndarray:
        return np.sqrt(square) / np.tanh(np.sqrt(square) * math.log(2) / 2)

    fit = np.polynomial.Chebyshev.interpolate(exact_even, 2, [0, 0.25])
    constant, linear, quadratic = fit.convert(kind=np.polynomial.Polynomial).coef.tolist()
    square = odd * odd
    return power, (quadratic * square + linear) * square + constant, odd


def tanh(x: Vector) -> Vector:
    power, even, odd = _exp(x, 2)
    below, above = power - 1, power + 1  # so that nothing cancels near zero
    return (below * even + above * odd) / (above * even + below * odd)


def sigmoid(x: Vector) -> Vector:
    power, even, odd = _exp(x, -1)
    return (even - odd) / (power * (even + odd) + (even - odd))


def relu(x: Vector) -> Vector:
    return x.at_least(0)
