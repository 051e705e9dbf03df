"""Reading spans, decoding to valid ones, and scoring them."""

import itertools
import random

import numpy as np
import pytest
from seqeval.metrics import accuracy_score, classification_report

from birnn.tagger import Scores
from birnn.tagger.decoding import Decoder
from birnn.tagger.spans import Scheme


def labels_of(letters):
    return ["O", *(f"{letter}-{kind}" for letter in letters for kind in ("a", "b-c"))]


@pytest.mark.parametrize("letters", ["BI", "BIES"])
def test_scores_are_seqevals_also_on_invalid_sequences(letters):
    draw, labels = random.Random(0), labels_of(letters)
    gold = [draw.choices(labels, k=draw.randint(1, 9)) for _ in range(300)]
    found = [[draw.choice([label, label, draw.choice(labels)]) for label in row] for row in gold]
    scores = Scores(Scheme.of(labels))
    for pair in zip(gold, found, strict=True):
        scores.add(*pair)
    ours, theirs = scores.as_dict(), classification_report(gold, found, output_dict=True)
    for kind, own in {**ours["labels"], "micro avg": ours}.items():
        expected = [theirs[kind][name] for name in ("precision", "recall", "f1-score", "support")]
        assert [own[name] for name in ("precision", "recall", "f1", "spans")] == pytest.approx(
            expected
        )
    assert set(ours["labels"]) == {"a", "b-c"}
    assert scores.accuracy == accuracy_score([*map(scores.scheme.repair, gold)], found)


def test_unseen_words_are_scored_apart():
    scores = Scores(None)
    scores.add("NVNN", "NVVN", [False, True, True, False])
    assert (scores.accuracy, scores.unseen_accuracy, scores.f1) == (3 / 4, 1 / 2, None)


@pytest.mark.parametrize(
    ("letters", "repaired"),
    [
        ("BI", "B-a I-a I-a B-a O B-b"),
        ("BIES", "B-a I-a E-a S-a O S-b"),
        ("BILU", "B-a I-a L-a U-a O U-b"),
        ("BMES", "B-a M-a E-a S-a O S-b"),
        ("IE", "I-a I-a E-a E-a O E-b"),
    ],
)
def test_spans_are_rewritten_validly_in_the_files_own_scheme(letters, repaired):
    iob1 = ["I-a", "I-a", "I-a", "B-a", "O", "I-b"]
    assert Scheme.of(labels_of(letters)).repair(iob1) == repaired.split()


@pytest.mark.parametrize("labels", ["NOUN VERB", "N V O S B", "O M", "s u"])
def test_other_labels_mark_no_spans(labels):
    assert Scheme.of(labels.split()) is None


@pytest.mark.parametrize(
    "labels",
    ["B_a I_a O B_E-m", "a-B a-I O E-m-B", "a_B a_I 0 E-m_B", "b-a i-a o b-E-m", "B-a I-a _ B-E-m"],
)
def test_other_spellings_mark_spans_and_are_kept(labels):
    scheme = Scheme.of(labels := labels.split())
    assert scheme.spans(labels) == [("a", 0, 2), ("E-m", 3, 4)]
    assert scheme.repair([labels[1], *labels[1:]]) == labels
    assert len(scheme.complete(labels) - set(labels)) == 1
    assert not scheme.allows(labels[2], labels[1])


def test_labels_are_completed_so_that_every_length_has_a_valid_reading():
    assert Scheme.of("BES").complete("BES") == set("BIES")


@pytest.mark.parametrize("letters", ["I", "BI", "BIES", "BILU"])
def test_decoder_finds_the_best_valid_labels(letters):
    labels, lengths = labels_of(letters), [1, 0, 2, 3, 4, 4]
    decoder = Decoder(labels)
    scores = np.random.default_rng(0).normal(size=(sum(lengths), len(labels)))
    expected = []
    for rows in np.split(scores, np.cumsum(lengths)[:-1]):
        paths = map(list, itertools.product(labels, repeat=len(rows)))
        valid = [path for path in paths if decoder.scheme.repair(path) == path]
        totals = [sum(rows[i, labels.index(x)] for i, x in enumerate(path)) for path in valid]
        expected.append(valid[np.argmax(totals)])
    assert decoder.decode(scores, lengths) == expected
