"""Training: what is held out, repeating and resuming."""

import json
import re
import signal
from collections import Counter
from contextlib import contextmanager

import pytest
import torch

from birnn import InputError, Tagger
from birnn.tagger import batches, train, trainer
from birnn.tagger.batches import Batches
from birnn.tagger.corpus import Corpus
from birnn.tagger.vocabulary import Vocabulary
from birnn.training.progress import Reporter


class InterruptAfterOneStep(Reporter):
    @contextmanager
    def steps(self, unit):
        yield lambda schedule: signal.raise_signal(signal.SIGINT)


def weights(tagger):
    return tagger.model.network.state_dict()


def test_a_tenth_is_held_out_unless_a_dev_file_is_given(data):
    own = Corpus.read(data / "train.conll", None, None)
    given = Corpus.read(data / "train.conll", data / "test.conll", None)
    assert (len(own.training), len(own.held_out), len(given.held_out)) == (99, 11, 40)
    assert sorted(own.training + own.held_out) == sorted(given.training)


def test_epoch_holds_each_word_once_with_its_label(data, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_WORDS", (100, 100))
    corpus = Corpus.read(data / "train.conllu", None, None)
    vocabulary, _ = Vocabulary.of(corpus.word_counts())
    epoch, found = Batches(corpus.training, vocabulary, corpus.labels, seed=0), Counter()
    for index in range(epoch.in_an_epoch):
        targets, _, word_lengths, _, words, _ = epoch[index]
        labels = [corpus.labels[number] for number in targets[0]]
        found.update(zip(word_lengths[words].tolist(), labels, strict=True))
    pairs = (zip(map(len, e.words), e.labels, strict=True) for e in corpus.training)
    assert found == Counter(pair for sentence in pairs for pair in sentence)
    assert len(epoch.hint_classes) == 1  # XPOS; the other columns say nothing


def test_interrupted_run_resumes_to_the_same_model(data, tmp_path):
    path, options = data / "test.conllu", {"steps": 3, "seed": 5, "device": "cpu"}
    state = torch.get_rng_state()
    whole = train(path, tmp_path / "whole", **options)
    assert torch.get_rng_state().equal(state)
    with pytest.raises(KeyboardInterrupt):
        train(path, tmp_path / "parts", **options, reporter=InterruptAfterOneStep())
    assert not Tagger.from_pretrained(tmp_path / "parts").model.finished
    with pytest.raises(InputError, match="cannot resume with --column XPOS"):
        train(path, tmp_path / "parts", resume=True, column="XPOS")
    resumed = train(path, tmp_path / "parts", resume=True, device="cpu")
    torch.testing.assert_close(weights(resumed), weights(whole), rtol=0, atol=0)
    assert not (tmp_path / "parts" / "checkpoint.safetensors").exists()


def test_small_file_ends_long_before_its_minutes(data, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_EPOCHS", 2)
    monkeypatch.setattr(trainer, "_FEWEST_STEPS", 1)
    assert train(data / "test.conll", tmp_path, minutes=600).model.training["steps"] == 2


def test_best_shift_of_the_outside_score_is_saved(data, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_SHIFTS", (100.0, -100.0))  # no span, or nothing else
    tagger = train(data / "train.conll", tmp_path, dev=data / "test.conll", steps=30, device="cpu")
    assert tagger.model.training["held_out_f1"] > 0
    assert "O" not in tagger.tag([["the", "run", "run", "#"]])[0]


def test_the_folder_keeps_no_word_seen_once_and_no_order(tmp_path):
    rows = ["the\tDET\nZebulon\tNAME\nran\tVERB\n\n", "ran\tVERB\nthe\tDET\nQuux-4471\tNAME\n\n"]
    lists = []
    for name, order in {"one": rows, "other": rows[::-1]}.items():
        (tmp_path / "file").write_text("".join(order))
        train(tmp_path / "file", tmp_path / name, steps=1)
        lists.append(json.loads((tmp_path / name / "model.json").read_bytes())["vocabulary"])
    assert lists[0] == lists[1]
    assert "=ran" in lists[0]["features"]
    assert not re.search("ze|lon|qu|71|aa-00", str(lists[0]).lower())


def test_unseen_words_are_those_that_the_training_file_lacks(speech, tmp_path):
    (tmp_path / "train").write_text("the\tDET\nonce\tX\n")
    (tmp_path / "test").write_text("the\tDET\nonce\tX\nnever\tX\n")
    alone = speech.evaluate(tmp_path / "test").as_dict()
    assert (alone["unknown_words"], alone["unseen_words"]) == (2, None)
    assert speech.evaluate(tmp_path / "test", train=tmp_path / "train").unseen_words == 1
