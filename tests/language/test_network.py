import numpy as np
import pytest
import torch
from torch.nn import functional

from birnn.language.sources.characters import Characters
from birnn.language.sources.characters.growing import with_symbols
from birnn.language.sources.characters.network import Network, Sizes, WordHead
from birnn.language.sources.characters.reader import CharacterReader
from birnn.language.sources.characters.sizing import CharacterPlan
from birnn.language.sources.characters.task import CharacterTask
from birnn.language.sources.task import Pace, Setting
from birnn.training.loop import Rates
from birnn.training.machines import Machine

SIZES = Sizes(symbols=12, classes=9, embedding=8, hidden=16, layers=2, words=5, word_embedding=8)


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Network(SIZES).eval()


def predictions(network, symbols):
    """Every head's, for each position but the first and last: [head][position]."""
    before, after = network.surroundings(symbols[:, None])
    word = network.word_head(torch.cat([before, after], -1))
    return [*network.letter_logits(before, after), word]


@pytest.mark.parametrize("position", range(1, 7))
def test_no_head_sees_the_character_that_it_predicts(network, position):
    symbols = torch.tensor([1, 3, 4, 5, 6, 7, 3, 1])
    changed = symbols.clone()
    changed[position] = 8
    moved = [
        (first != second).flatten(1).any(1).tolist()
        for first, second in zip(
            predictions(network, symbols), predictions(network, changed), strict=True
        )
    ]
    left, right, letter, word = moved
    assert left == [other > position for other in range(1, 7)]
    assert right == [other < position for other in range(1, 7)]
    assert letter == word == [other != position for other in range(1, 7)]


def test_the_word_head_is_given_the_edges_of_whole_words(filler):
    script = filler.model.script
    text = "he cat purrs by the farmer's zzz gat"
    source, symbols = filler.model.source(Characters), script.alphabet.ids(text)
    setting = Setting(script, symbols, symbols, 0, Machine(torch.device("cpu")), print)
    plan = CharacterPlan(source.description, Pace(1, 1, 0, Rates(), 1))
    _, targets, words = CharacterTask(setting, plan, None).batch(0)
    predicted = script.alphabet.text(targets[1:-1, 0].numpy())
    assert len(words) >= 5
    for _, first, last, word in words.tolist():
        assert source.word_classes.get(predicted[first : last + 1], 0) == word
    assert sum(word > 0 for *_, word in words.tolist()) >= 4


def test_rare_symbols_share_their_class(network):
    logits = torch.randn(SIZES.classes)
    logits[2] = -torch.inf  # the unknown symbol
    known = torch.tensor([0, 1, *range(3, SIZES.symbols)])
    assert network.log_probs(logits, known).exp().sum().item() == pytest.approx(1)


def test_sampling_rare_words_barely_changes_the_loss():
    torch.manual_seed(0)
    head = WordHead(Sizes(12, 9, 8, 16, 2, words=20_000, word_embedding=8)).requires_grad_(False)
    both, words = 5 * torch.randn(50, 32), torch.randint(20_000, (50,))
    exact = functional.cross_entropy(head(both), words, reduction="sum")
    assert head.surprise(both, words).item() == pytest.approx(exact.item(), rel=0.01)


def test_more_symbols_leave_the_known_ones_their_odds(network):
    sizes, weights = with_symbols(network, 15)
    grown = Network(sizes).eval()
    grown.load_state_dict(weights)
    symbols = torch.tensor([1, 3, 4, 10, 6, 7, 3, 1])
    for old, new in zip(*(predictions(n, symbols)[:3] for n in (network, grown)), strict=True):
        assert new.shape[-1] == 15
        assert torch.allclose(new.softmax(-1)[..., :8], old.softmax(-1)[..., :8], atol=1e-6)


@torch.inference_mode()
def test_rows_that_begin_alike_are_read_once_and_score_as_if_apart(network, monkeypatch):
    reader, contexts = CharacterReader(network), np.array([[1, 3, 4], [1, 5, 0]])
    rows, owners = np.array([[3, 4, 5], [3, 4, 6], [3, 7, 0], [3, 4, 5]]), np.array([0, 0, 0, 1])
    start, advance, steps = reader.start(0, contexts, np.array([3, 2])), reader.advance, []
    monkeypatch.setattr(reader, "advance", lambda *a: steps.append(len(a[2])) or advance(*a))
    found = reader.log_probs(0, start, owners, rows, (rows > 0).sum(1))
    assert steps == [2, 2]
    tower = network.forward_model
    for owner, row, own in zip(owners, rows, found, strict=True):
        line = torch.tensor([s for s in [*contexts[owner], *row] if s])
        log_probs = tower.output(tower(tower.embed(line[:-1, None]))[:, 0]).log_softmax(-1)
        expected = log_probs[range(len(line) - 1), line[1:]][-np.count_nonzero(row) :]
        assert own[row > 0] == pytest.approx(expected.numpy(), abs=0.01)
