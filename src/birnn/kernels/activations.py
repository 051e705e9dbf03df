"""tanh, sigmoid and relu on vectors. They saturate exactly, and NaN stays NaN."""

import math

import numpy as np

from birnn.kernels.cpu import LANES
from birnn.kernels.vector import WORDS, Vector

# Adding this rounds to an integer and leaves it, biased as an exponent, in the low bits.
_ROUNDER = 1.5 * 2**23 + 127


def _expm1(x: Vector, factor: float) -> Vector:
    """exp(factor * x) - 1, as 2**whole * 2**fraction - 1 with |fraction| <= 1/2."""
    fit = np.polynomial.Chebyshev.interpolate(lambda r: (2**r - 1) / r, 5, [-0.5, 0.5])
    *coefficients, highest = fit.convert(kind=np.polynomial.Polynomial).coef.tolist()

    to_base_two = factor / math.log(2)
    limit = 126 / abs(to_base_two)
    exponent = x.at_most(limit).at_least(-limit) * to_base_two
    rounded = exponent + _ROUNDER
    fraction = exponent - (rounded - _ROUNDER)
    power = x.with_bits(x.builder.shl(rounded.bits, WORDS([23] * LANES)))
    series = x.like(highest)
    for coefficient in reversed(coefficients):
        series = series * fraction + coefficient
    return series * (fraction * power) + (power - 1)


def tanh(x: Vector) -> Vector:
    grown = _expm1(x, 2)
    return grown / (grown + 2)


def sigmoid(x: Vector) -> Vector:
    return 1 / (_expm1(x, -1) + 2)


def relu(x: Vector) -> Vector:
    return x.at_least(0)
