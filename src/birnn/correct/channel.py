"""How likely a scanner is to read one text as another."""

import math
from functools import lru_cache
from itertools import compress, product, zip_longest

import numpy as np

from birnn.correct.confusions import POINT_BITS, Confusions, Tally
from birnn.correct.decoder import LONGEST, Moves, pack
from birnn.correct.lookalikes import LOOKALIKES, SPECKS
from birnn.text.alphabet import Alphabet, code_points

USUAL_RATE = 0.02  # faults for each character, until the text says otherwise
# What is expected before anything is counted, as shares of the rate of faults.
_LOOKALIKE, _SPECK, _UNLISTED = 0.15, 0.01, (0.06, 0.18, 0.06)
# How many characters' worth of counting each expectation is worth.
_RATE_WEIGHT, _RULE_WEIGHT, _UNLISTED_WEIGHT = 200, 300, 2000
_SETTING_WEIGHT = 2  # in faults
_DISCOUNT = 0.7
_ADDED, _SWAPPED, _DROPPED = range(3)  # what a correction does to the read text
_NEVER = -1e9

Pair = tuple[str, str]  # as printed, and as read


class Channel:
    """Scores are log-probabilities of misreading, less those of reading rightly.

    A rule is a counted confusion or a known lookalike. Any other single edit is unlisted.
    """

    def __init__(self, confusions: Confusions, alphabet: Alphabet, writable: np.ndarray) -> None:
        self.confusions, self.alphabet, self.writable = confusions, alphabet, writable
        size = confusions.printed[""]
        self.rate = (confusions.seen.total() + USUAL_RATE * _RATE_WEIGHT) / (size + _RATE_WEIGHT)
        listed, unlisted = _discounted(confusions.seen)

        totals = [_UNLISTED_WEIGHT * self.rate * share for share in _UNLISTED]
        self._read: Tally[str] = Tally()  # in unlisted faults
        for (true, read), count in unlisted.items():
            totals[_kind(true, read)] += count
            self._read[read] += count * bool(read)
        self._rates = [total / (size + _UNLISTED_WEIGHT) for total in totals]
        self._all_read = self._read.total()

        priors = dict.fromkeys(LOOKALIKES, _LOOKALIKE) | {("", speck): _SPECK for speck in SPECKS}
        can_write = set(compress(alphabet.symbols, writable)).issuperset
        self._rules: dict[Pair, float] = {}
        faulty: Tally[str] = Tally()
        for true, read in sorted(listed.keys() | priors.keys()):
            if can_write(true):
                count = listed[true, read] + _RULE_WEIGHT * self.rate * priors.get((true, read), 0)
                share = count / (max(confusions.printed[true], count) + _RULE_WEIGHT)
                faulty[true] += share
                self._rules[true, read] = share + self._unlisted(true, read)
        self._right = {c: math.log(max(1 - f, 0.1)) for c, f in faulty.items() if len(c) == 1}
        self.score = lru_cache(1 << 16)(self._score)
        self.setting = lru_cache(1 << 16)(self._setting)
        self._lay_out_rules()

    def moves(self, text: str, locked: np.ndarray) -> Moves:
        """Nothing replaces a locked character, or comes between two."""
        points = code_points(text).astype(np.int64)
        distinct, which = np.unique(points, return_inverse=True)
        edits = [(("?", ""), ("?", c), ("", c)) for c in map(chr, distinct)]
        unlisted = np.array(
            [[self._relative(self._unlisted(*e), e[1]) for e in row] for row in edits]
        )[which]
        keys, barred = np.zeros_like(points), locked & np.roll(locked, 1)
        unlisted[barred, _ADDED] = unlisted[locked, _SWAPPED:] = _NEVER
        spans = np.zeros((len(text), LONGEST + 1, 2), np.int32)
        for length in range(LONGEST + 1):
            if length:
                keys = keys << POINT_BITS | np.roll(points, 1 - length)
                barred = barred * (length > 1) | np.roll(locked, 1 - length)
                barred[len(text) - length + 1 :] = True
            spans[:, length, 0] = self._keys.searchsorted(keys, "left") * ~barred
            spans[:, length, 1] = self._keys.searchsorted(keys, "right") * ~barred
        return Moves(spans, self._written, self._scores, unlisted, self.writable)

    def _score(self, true: str, read: str) -> float:
        """For one faulty place, cut into edits in the likeliest way."""
        best = self._edit(true, read)
        for i, j in product(range(min(len(true), LONGEST) + 1), range(min(len(read), LONGEST) + 1)):
            if (
                0 < i + j < len(true) + len(read)
                and (first := self._edit(true[:i], read[:j])) > best
            ):
                best = max(best, first + self.score(true[i:], read[j:]))
        return best

    def _setting(self, true: str, read: str, before: str, after: str) -> float:
        """How much likelier the fault is between these two characters than anywhere, as a log."""
        counts, printed = self.confusions, self.confusions.printed
        if (seen := counts.seen[true, read]) < 2:
            return 0
        share, total = seen / max(printed[true], seen), 0.0
        for times, chances in (
            (counts.seen_after[true, read, before], printed[before + true]),
            (counts.seen_before[true, read, after], printed[true + after]),
        ):
            total += math.log((times + _SETTING_WEIGHT) / (share * chances + _SETTING_WEIGHT))
        return total

    def _edit(self, true: str, read: str) -> float:
        return self._relative(self._rules.get((true, read)) or self._unlisted(true, read), read)

    def _unlisted(self, true: str, read: str) -> float:
        """Some characters, such as », turn up in the place of anything."""
        if max(len(true), len(read)) > 1:
            return 0
        share = (self._read[read] + 0.8) / (self._all_read + 50) if read else 1
        return self._rates[_kind(true, read)] * share

    def _relative(self, probability: float, read: str) -> float:
        right = sum(self._right.get(c, 0) for c in read)
        return min(math.log(probability) - right, -0.2) if probability else _NEVER

    def _lay_out_rules(self) -> None:
        # What is added shares an arc with the copy of the next symbol.
        pairs = [(true, read) for true, read in self._rules if read or len(true) < LONGEST]
        rules = sorted((_key(read), -self._edit(true, read), true) for true, read in pairs)
        keys, costs, trues = zip(*rules, strict=True)
        self._keys, self._scores = np.array(keys), -np.array(costs)
        self._written = pack(self.alphabet.encode(trues))


def _kind(true: str, read: str) -> int:
    return _ADDED if not read else _SWAPPED if true else _DROPPED


def _key(piece: str) -> int:
    return sum(ord(c) << POINT_BITS * n for n, c in enumerate(reversed(piece)))


def _discounted(seen: Tally[Pair]) -> tuple[Tally[Pair], Tally[Pair]]:
    """As in Kneser-Ney smoothing, each fault hands a little of its count down.

    One of several characters hands it to its single edits, and those to the unlisted ones. So a
    guess that was made once is no evidence for itself.
    """
    listed, singles, unlisted = Tally[Pair](), Tally[Pair](), Tally[Pair]()
    for pair, count in seen.items():
        handed = min(count, 1 + 0.1 * count) if 1 < max(map(len, pair)) <= LONGEST else count
        if count > handed:
            listed[pair] = count - handed
        for true, read in zip_longest(*pair, fillvalue=""):
            singles[true, read] += handed * (true != read)
    for pair, count in singles.items():
        unlisted[pair] = min(count, _DISCOUNT + 0.02 * count)
        if count > unlisted[pair]:
            listed[pair] = count - unlisted[pair]
    return listed, unlisted
