"""How a site's surroundings were read. Print and scanning vary from one article to the next."""

import numpy as np

from birnn.correct.readings import Readings

_WIDE = 600  # characters on each side
_USUAL = 100  # characters at the whole text's rate, which steady a short one's


def neighbourhood(readings: Readings, shares: np.ndarray, rate: float) -> dict[str, np.ndarray]:
    """Log-ratios for each reading, from the faults that `shares` suppose at the other sites."""
    size, places, (faults, rows) = len(readings.draft.read), readings.places, readings.faults
    sites, weights = readings.owners[rows], shares[rows]
    at_sites = np.bincount(sites, weights, len(places))
    widths = np.minimum(places + _WIDE, size) - np.maximum(places - _WIDE, 0)
    local = (_others(places, at_sites, _WIDE) + _USUAL * rate) / (widths + _USUAL)

    numbers: dict[tuple[str, str], int] = {}
    kinds = np.array([numbers.setdefault(fault[:2], len(numbers)) for fault in faults])
    # Each kind of fault gets a stretch of places to itself.
    apart = kinds * 3 * (size + _WIDE) + places[sites]
    here, anywhere = _others(apart, weights, _WIDE), _others(apart, weights, size)
    return {
        "local_rate": np.log(local / rate)[readings.owners],
        "same_nearby": readings.summed(
            np.log((here + 0.5) / (anywhere * widths[sites] / size + 0.5))
        ),
        "same_anywhere": readings.summed(np.log1p(2 * anywhere)),
    }


def _others(places: np.ndarray, weights: np.ndarray, reach: int) -> np.ndarray:
    """For each, the sum of the weights within reach of its place, but not at it."""
    order = places.argsort()
    ordered, sums = places[order], np.append(0, weights[order].cumsum())

    def within(reach: int) -> np.ndarray:
        last = ordered.searchsorted(places + reach, "right")
        return sums[last] - sums[ordered.searchsorted(places - reach)]

    return (within(reach) - within(0)).clip(min=0)
