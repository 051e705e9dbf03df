"""The word network: its tokens, its training and its scores."""

import errno
import os

import numpy as np
import pytest
import torch

from birnn import Filler, InputError
from birnn.documents import Notation
from birnn.fill import train
from birnn.language.evidence import Examination
from birnn.language.lines import Line
from birnn.language.rules import Rules
from birnn.language.script import Script
from birnn.language.sources.base import Batch, Readings
from birnn.language.sources.task import Pace, Setting
from birnn.language.sources.words.network import BOTH, WordNetwork, WordSizes, normalized
from birnn.language.sources.words.objective import Objective
from birnn.language.sources.words.sizing import WordPlan
from birnn.language.sources.words.source import REACH, Description, Words
from birnn.language.sources.words.task import WordTask
from birnn.language.sources.words.vocabulary import Vocabulary
from birnn.storage import ModelFolder
from birnn.text.alphabet import Alphabet
from birnn.training.checkpoint import Checkpoint
from birnn.training.loop import Rates
from birnn.training.machines import Machine

LINE = "\nHe said, \"The cat's 12 owls hooted at l'owl.\"\n"
SCRIPT = Script.of(Alphabet("".join(sorted(set(LINE) - {"\n"}))), LINE)
STAGES = {"steps": 12, "word_share": 0.5}


@pytest.fixture(scope="module")
def word_filler(corpus, tmp_path_factory):
    return train(corpus, tmp_path_factory.mktemp("words"), steps=100, word_share=0.9)


def random_words(tokens):
    torch.manual_seed(0)
    network = WordNetwork(WordSizes(len(tokens), 8, 16)).requires_grad_(False)
    network.vectors.normal_()
    network.biases.normal_()
    return Words(SCRIPT, Description(network.sizes, tokens), network)


def blanks(*texts, script=SCRIPT):
    sites = [Line(script, Notation().read(text)).site(range(1)) for text in texts]
    return Batch(sites, Rules(script))


def test_tokens_keep_apostrophes_and_tell_the_two_quotes_apart():
    assert "|".join(Vocabulary(SCRIPT, []).pattern.findall(LINE)) == (
        "\n|He|said|,| \"|The|cat's|12|owls|hooted|at|l'owl|.|\"|\n"
    )


def test_a_word_met_all_over_outranks_a_name_and_the_rest_have_shapes():
    pieces = ["owl cat " * 3] * 8 + ["Hata " * 50 + "hated dated"]
    assert Vocabulary.of(SCRIPT, pieces, size=3).tokens == ["\ufffd", "cat", "owl"]
    roomy = Vocabulary.of(SCRIPT, pieces, size=1000)
    assert [roomy.tokens[n] for n in roomy.ids("Hata heated 7")] == ["Hata", "\ufffded", "\ufffd"]


def test_a_batch_holds_whole_tokens_in_their_order():
    vocabulary = Vocabulary.of(SCRIPT, [LINE * 3], size=100)
    symbols = SCRIPT.alphabet.ids(LINE * 20)
    setting = Setting(SCRIPT, symbols, symbols, 0, Machine(torch.device("cpu")), print)
    description = Description(WordSizes(len(vocabulary), 8, 16), vocabulary.tokens)
    [batch] = WordTask(setting, WordPlan(description, 120, Pace(1, 8, 0, Rates(), 1))).batch(0)
    text = bytes(vocabulary.ids(LINE * 4))
    for column in batch.T.tolist():
        assert bytes(column) in text


def test_no_prediction_sees_its_own_token():
    network, vectors = random_words(list("abc")).network, torch.randn(8, 1, 8)
    changed = vectors.clone()
    changed[4] = torch.randn(8)
    left, right, both = (
        (first != second).flatten(1).any(1).tolist()
        for first, second in zip(network(vectors), network(changed), strict=True)
    )
    assert left == [position > 4 for position in range(1, 7)]
    assert right == [position < 4 for position in range(1, 7)]
    assert both == [position != 4 for position in range(1, 7)]


def test_the_sampled_loss_and_the_saved_weights_match_the_exact_loss():
    torch.manual_seed(0)
    vocabulary = Vocabulary(SCRIPT, [f"w{number}" for number in range(5000)])
    objective = Objective(WordSizes(5000, 8, 16), vocabulary, dropout=0).requires_grad_(False)
    objective.shared.normal_(std=0.5)
    tokens = torch.randint(5000, (10, 8))
    network = WordNetwork(objective.network.sizes).requires_grad_(False)
    network.load_state_dict(objective.finished(objective.state_dict()))
    scores = network(network.vectors[tokens])[BOTH] @ network.vectors.T + network.biases[:, BOTH]
    exact = -scores.log_softmax(-1).gather(-1, tokens[1:-1, :, None]).mean().item() / np.log(2)
    assert objective.eval()(tokens).item() == pytest.approx(exact, abs=1e-4)
    sampled = np.mean([objective.train()(tokens).item() for _ in range(10)])
    assert sampled == pytest.approx(exact, abs=0.05)


def test_scores_agree_with_reading_each_line_afresh():
    words = random_words(Vocabulary.of(SCRIPT, [LINE * 3], size=100).tokens)
    network, ids = words.network, words.vocabulary.ids
    batch = blanks('He said, ____ at The owls, said He."', "____'s owls.\"")
    readings = Readings(batch, [["owls", "He said", "at"], ["cat"]], exact=True)
    features = words.view(batch).score(readings, {"counts_inside": np.zeros(4)}).features
    columns = [features[name] for name in ("head", "network_inside", "network_beyond")]
    for owner, text, *found in zip(readings.owners, readings.texts, *columns, strict=True):
        blank, (head, inside, beyond) = batch.sites[owner], found
        line = torch.tensor(ids(blank.before + text + blank.after))
        inputs = normalized(network.vectors[line])[:, None]
        # Rolled, each state stands at the token that it predicts.
        before = network.forward_tower(inputs).roll(1, 0)
        after = network.backward_tower(inputs.flip(0)).roll(1, 0).flip(0)
        guesses = torch.cat(network.guesses(before, after), 1)
        scores = guesses @ network.vectors.T + network.biases.T
        forward, backward, both = scores.log_softmax(-1)[range(len(line)), :, line].T.numpy()
        start = len(ids(blank.before))
        stop = start + len(text.split())
        assert inside == pytest.approx((forward + backward)[start:stop].sum() / 2, abs=1e-4)
        further = forward[stop : stop + REACH].sum() + backward[:start][-REACH:].sum()
        assert beyond == pytest.approx(further / 2, abs=1e-4)
        assert text != "owls" or head == pytest.approx(both[start], abs=1e-4)


def test_a_blank_beside_an_apostrophe_is_part_of_a_token():
    words = random_words(Vocabulary.of(SCRIPT, [LINE * 3], size=100).tokens)
    view = words.view(blanks("The ____'s owls", "at l'____.", "said '____' at"))
    owner, elided, quoted = view.propose([], 50).by_site
    assert (owner, elided) == (["cat"], ["owl"])
    assert {"cat's", "owls", "He"} < set(quoted)
    assert "," not in quoted


def test_the_word_network_learns_from_both_sides(word_filler):
    model = word_filler.model
    batch = blanks(
        "The ____ barks by the mill.", "The owl ____ near the wood.", script=model.script
    )
    assert model.source(Words).view(batch).propose([], 1).by_site == [["dog"], ["hoots"]]
    filled = word_filler.fill("The ____ howls by the old ____ at da#n.", gap_char="#").filled
    assert filled == "The wolf howls by the old barn at dawn."


def test_whole_words_go_to_the_word_network_and_not_to_the_character_network(word_filler):
    model = word_filler.model
    views = Examination(model.sources, blanks("The ____ barks", script=model.script)).views
    assert [type(view).__module__.split(".")[-2] for view in views] == ["counts", "words"]
    assert word_filler.fill("The owl hoots by the old ____ in ____.").gaps[0].chosen == "barn"


def test_own_readings_are_ranked_though_unlisted_or_several_words(word_filler):
    readings = ["hat", "old barn", "mill", "."]
    [gap] = word_filler.fill("The cat purrs by the ____ at noon.", candidates=readings).gaps
    assert gap.candidates[0].text == "mill"
    assert sorted(candidate.text for candidate in gap.candidates) == sorted(readings)
    assert 0 < sum(candidate.score for candidate in gap.candidates) <= 1


def test_a_run_resumes_in_its_second_stage(corpus, tmp_path, monkeypatch):
    train(corpus, tmp_path / "whole", **STAGES)
    saves = iter(range(3 * 9))

    def fsync(_):
        if next(saves, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr("birnn.training.loop.SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match="No space"):
            train(corpus, tmp_path / "parts", **STAGES)
    assert Checkpoint.load(ModelFolder(tmp_path / "parts")).state.schedule.step == 2
    assert Filler.from_pretrained(tmp_path / "parts").model.source(Words)
    train(corpus, tmp_path / "parts", resume=True)
    whole, parts = ((tmp_path / name / "model.json").read_bytes() for name in ("whole", "parts"))
    assert whole == parts


def test_a_large_spaced_corpus_gets_a_word_network_within_its_size(sentences, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(sentences * 100), "utf-8")
    filler = train(tmp_path / "corpus.txt", tmp_path / "model", steps=3, megabytes=1)
    assert filler.model.source(Words)
    assert sum(file.stat().st_size for file in (tmp_path / "model").iterdir()) <= 10**6


@pytest.mark.parametrize(("share", "cause"), [(1, "0 to 0.95"), (-1, "0 to"), (0.5, "spaces")])
def test_a_share_that_cannot_be_given_is_refused(sentences, tmp_path, share, cause):
    (tmp_path / "corpus.txt").write_text("\n".join(sentences).replace(" ", ""), "utf-8")
    with pytest.raises(InputError, match=cause):
        train(tmp_path / "corpus.txt", tmp_path / "model", steps=2, word_share=share)
    assert not (tmp_path / "model").exists()


def test_a_reading_of_several_words_is_ranked_by_its_sense():
    readings = ["old hat", "hat old", "xqzt"]
    [gap] = Filler.from_pretrained().fill("He took off his ____.", candidates=readings).gaps
    assert gap.chosen == "old hat"
    assert gap.candidates[0].score > 1e-4
