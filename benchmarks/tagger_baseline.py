"""The usual python-crfsuite tagger for spans, scored as `birnn tagger evaluate` scores.

    python benchmarks/tagger_baseline.py TRAIN DEV TEST

Its features are each word's form, shape, prefixes and suffixes, and the forms and shapes of two
words on either side. The penalties are chosen on DEV.
"""

import argparse
import re
import tempfile

import pycrfsuite

from birnn.tagger import Scores
from birnn.tagger.columns import LAST, given_column
from birnn.tagger.examples import Example, read_examples
from birnn.tagger.sentences import SentenceFile
from birnn.tagger.spans import Scheme

PENALTIES = [
    (0.1, 0.1),
    (1.0, 0.001),
    (0.1, 0.001),
    (0.0, 0.1),
    (0.0, 0.01),
    (0.0, 0.001),
]  # L1 and L2


def read(path: str) -> list[Example]:
    file = SentenceFile(path)
    return list(read_examples(file, given_column(file, LAST)))


def shape(word: str) -> str:
    kinds = (
        "A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))


def features(words: list[str]) -> list[list[str]]:
    padded = ["<s>"] * 2 + words + ["</s>"] * 2
    rows = []
    for index, word in enumerate(words):
        row = ["bias", f"title={word.istitle()}", f"upper={word.isupper()}"]
        for size in (1, 2, 3, 4):
            row += [f"prefix={word.lower()[:size]}", f"suffix={word.lower()[-size:]}"]
        for offset, near in enumerate(padded[index : index + 5], -2):
            row += [f"word{offset}={near.lower()}", f"shape{offset}={shape(near)}"]
        rows.append(row)
    return rows


def score(tagger: pycrfsuite.Tagger, examples: list[Example]) -> dict[str, float]:
    scores = Scores(Scheme.of(tagger.labels()))
    for example in examples:
        scores.add(example.labels, tagger.tag(features(example.words)))
    return scores.of_spans()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("train", "dev", "test"):
        parser.add_argument(name, type=read)
    options = parser.parse_args()
    trainer = pycrfsuite.Trainer(verbose=False)
    for example in options.train:
        trainer.append(features(example.words), example.labels)
    fitted = []
    with tempfile.TemporaryDirectory() as folder:
        for l1, l2 in PENALTIES:
            trainer.set_params(
                {"c1": l1, "c2": l2, "max_iterations": 100, "feature.possible_transitions": True}
            )
            trainer.train(path := f"{folder}/{l1}-{l2}")
            (tagger := pycrfsuite.Tagger()).open(path)
            fitted.append((score(tagger, options.dev)["f1"], tagger))
            print(f"L1 {l1}, L2 {l2}: dev F1 {fitted[-1][0]:.2%}", flush=True)
        test = score(max(fitted, key=lambda pair: pair[0])[1], options.test)
    print("test:", ", ".join(f"{name} {test[name]:.2%}" for name in ("precision", "recall", "f1")))


if __name__ == "__main__":
    main()
