"""Trained taggers, from Python."""

import pickle
import unicodedata

import numpy as np
import pytest
import torch
from torch import nn

import birnn
from birnn import InputError
from birnn.tagger import chunks, network


def column(sentences, index):
    return [[row[index] for row in rows] for rows in sentences]


def test_parts_of_speech_of_new_words_are_learned(speech, data):
    scores = speech.evaluate(data / "test.conllu", train=data / "train.conllu")
    assert 0.3 * scores.words < scores.unseen_words < 0.6 * scores.words
    assert min(scores.accuracy, scores.unseen_accuracy) > 0.97


def test_context_decides_an_ambiguous_word(speech, data):
    tagger = birnn.Tagger.from_pretrained(data / "speech")
    (tags,) = tagger.tag([["the", "run", "run", "the", "run", "#"]])
    assert tags == ["DET", "NOUN", "VERB", "DET", "NOUN", "SYM"]


def test_tagger_can_be_sent_to_another_process(speech, new_sentences):
    sentences = column(new_sentences, 0)
    assert pickle.loads(pickle.dumps(speech)).tag(sentences) == speech.tag(sentences)


def test_spans_are_learned(names, data):
    assert names.evaluate(data / "test.conll").f1 > 0.95


def test_spans_are_valid_in_a_jumble_too(names, new_sentences):
    words = [word for sentence in column(new_sentences, 0) for word in sentence]
    (labels,) = names.tag([np.random.default_rng(0).permutation(words).tolist()])
    for previous, label in zip(["O", *labels], labels, strict=False):
        assert label[0] != "I" or previous[1:] == label[1:]
    assert {"I-PER", "I-LOC"} & set(labels)


def test_sentence_scores_the_same_alone_and_in_any_batch(speech, new_sentences, monkeypatch):
    def scores(sentences):
        return speech.model.network.scores(speech.model.vocabulary.encode(sentences))

    sentences = [*column(new_sentences, 0), ["run"], ["x" * 50] * 30]
    alone = np.concatenate([scores([words]) for words in sentences])
    np.testing.assert_allclose(scores(sentences), alone, rtol=0, atol=1e-12)
    monkeypatch.setattr(network, "_PADDED_CELLS", 40)
    np.testing.assert_allclose(scores(sentences), alone, rtol=0, atol=1e-12)


def test_network_is_the_plain_one(speech):
    net, words = speech.model.network, ["the", "Never-seen", "the", "run"]

    def stock(layer):
        twin = nn.LSTM(layer.input_size, layer.hidden_size, layer.num_layers, bidirectional=True)
        twin.load_state_dict(layer.state_dict())
        return twin.requires_grad_(False)

    inputs = []
    for word in words:
        alone = speech.model.vocabulary.encode([[word]])
        _, (final, _) = stock(net.speller)(net.letters.weight[alone.characters].sum(1))
        inputs.append(torch.cat([*final, net.features.weight[alone.features[0]].sum(0)]))
    expected = net.output(stock(net.reader)(torch.stack(inputs))[0])
    batch = speech.model.vocabulary.encode([words, ["other"] * 9])
    np.testing.assert_allclose(net.scores(batch)[:4], expected, atol=1e-4)


def test_long_sentence_and_long_word_are_tagged_whole(speech):
    long_word = "б" * 498
    sentences = [
        ["the", "run", "run", "mr", "Бг"] * 1000,
        ["the", f"{long_word}os", f"{long_word}it"],
    ]
    long, short = speech.tag(sentences)
    assert long == ["DET", "NOUN", "VERB", "X", "PROPN"] * 1000
    assert short == ["DET", "NOUN", "VERB"]


def test_one_long_sequence_pads_no_others():
    lengths = torch.tensor([3] * 5000 + [5000])
    assert sum(rows.numel() for _, rows, _ in network.padded_groups(lengths)) == lengths.sum()


def test_empty_sentences_keep_their_places(names):
    assert names.tag([]) == []
    assert names.tag([[]]) == [[]]
    assert names.tag(iter([[], ("the",), []])) == [[], ["O"], []]


def test_accents_may_be_typed_either_way(speech):
    one, other = (
        speech.model.vocabulary.encode([[unicodedata.normalize(form, "бéos")]])
        for form in ("NFC", "NFD")
    )
    assert all(map(torch.equal, one, other))


def test_file_is_tagged_a_part_at_a_time(speech, data, monkeypatch):
    (whole,) = speech.tag_file(data / "test.conllu")
    monkeypatch.setattr(chunks, "CHUNK_WORDS", 50)
    parts = list(speech.tag_file(data / "test.conllu"))
    assert len(parts) > 5
    assert "".join(parts) == whole


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [
        ("Mr Green left", "list of words"),
        (["Mr", "Green"], "list of words"),
        ([["Mr", ""]], "not empty"),
        ([["Mr", 7]], "must be a string"),
        ([["a"] * 100_001], "over 100,000 words"),
        ([["a" * 10_001]], "over 10,000 characters"),
    ],
)
def test_what_cannot_be_tagged(speech, sentences, cause):
    with pytest.raises(InputError, match=cause):
        speech.tag(sentences)
