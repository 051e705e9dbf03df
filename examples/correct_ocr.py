"""Correct OCR with the bundled English model."""

from birnn import Corrector

PAGE = """\
Tbe magistrate sat all day in the police-eourt, and
took tbe evidence of several wit-
nesses, wbo had seen tbe prisoner in 1876."""

corrector = Corrector.from_pretrained().learn(PAGE)
correction = corrector.correct(PAGE)
print(correction.corrected)
for start, end, text, score in correction.changes:
    print(f"{PAGE[start:end]!r} -> {text!r} {score:.2f}")

print(corrector.profile.commonest(1))
print(corrector.correct("He sbut the door.").corrected)  # with what the page has taught it
