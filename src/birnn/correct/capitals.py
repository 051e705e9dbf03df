"""Words in capitals, which a model may have met too seldom to read."""

import re

from birnn.correct.language import Language
from birnn.correct.numbers import NUMBER
from birnn.text.folding import fold

_NO_SMALL_WORD = re.compile(r"\b[^\W\d_a-z]{2,40}\b")
_CONTEXT = 6
_WORTHWHILE = 1.0  # nats a letter


def without_capitals(language: Language, text: str) -> str:
    """The text with such words in small letters, place for place, if the counts prefer that."""
    words = [
        match
        for match in _NO_SMALL_WORD.finditer(text)
        if match[0].isupper()
        and len(match[0].lower()) == len(match[0])
        and not NUMBER.fullmatch(match[0])
    ]
    if not words:
        return text
    forms = [(word[0], word[0].lower(), word[0][0] + word[0][1:].lower()) for word in words]
    rows = []
    for word, (capitals, *others) in zip(words, forms, strict=True):
        before = text[max(word.start() - _CONTEXT, 0) : word.start()]
        lowered = before.lower() if before.isupper() else before
        for row in (before + capitals, *(lowered + form for form in others)):
            rows.append((row, row[: len(row) - len(capitals)]))
    with_word, without = (
        language.totals([language.script.adapt(fold(row)) for row in texts])
        for texts in ([f"{row} " for row, _ in rows], [before for _, before in rows])
    )
    totals = (with_word - without).reshape(len(words), -1)
    if (totals.max(1) - totals[:, 0]).sum() < _WORTHWHILE * sum(len(word[0]) for word in words):
        return text
    letters = list(text)
    for word, own, best in zip(words, forms, totals.argmax(1).tolist(), strict=True):
        letters[word.start() : word.end()] = own[best]
    return "".join(letters)
