"""How much nearer to the true text some corrections came."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from birnn.correct.edits import Alignment
from birnn.correct.results import Correction
from birnn.errors import InputError
from birnn.language.mixture import calibration_error


@dataclass(frozen=True)
class Evaluation:
    """Error rates are edits for each character, or word, of all the true text together."""

    passages: int
    characters: int
    character_errors_before: float
    character_errors_after: float
    word_errors_before: float
    word_errors_after: float
    errors_removed: float | None  # the share of the character errors, if there were any
    changes: int
    changes_right: float | None  # the share that lie wholly on a shortest way to the true text
    calibration_error: float | None  # how far the scores are from how often they are right
    passages_worse: float  # a share


def evaluate(corrections: Iterable[Correction], trues: Iterable[str]) -> Evaluation:
    """Compare each correction with the true text of its passage."""
    rows, scores, right = [], [], []
    for correction, true in zip(corrections, trues, strict=True):
        read, corrected, words = correction.text, correction.corrected, true.split()
        if not (read or true):
            continue
        in_characters = (
            Levenshtein.distance(text, true, score_hint=64) for text in (read, corrected)
        )
        in_words = (Levenshtein.distance(text.split(), words) for text in (read, corrected))
        rows.append((len(true), len(words), *in_characters, *in_words))
        if correction.changes:
            alignment = Alignment(read, true)
            right += [alignment.is_right(*edit) for edit in correction.edits]
            scores += [change.score for change in correction.changes]
    if not any(row[1] for row in rows):
        raise InputError("the true text is empty")
    table = np.array(rows)
    characters, all_words, before, after, words_before, words_after = table.sum(0).tolist()
    return Evaluation(
        passages=len(rows),
        characters=characters,
        character_errors_before=before / characters,
        character_errors_after=after / characters,
        word_errors_before=words_before / all_words,
        word_errors_after=words_after / all_words,
        errors_removed=1 - after / before if before else None,
        changes=len(right),
        changes_right=float(np.mean(right)) if right else None,
        calibration_error=calibration_error(np.array(scores), np.array(right)) if right else None,
        passages_worse=float(np.mean(table[:, 3] > table[:, 2])),
    )
