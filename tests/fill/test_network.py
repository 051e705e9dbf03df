import pytest
import torch
from torch.nn import functional

from birnn.fill.batches import Windows, character_batch
from birnn.fill.network import Network, Sizes, WordHead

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
    windows = Windows(script.alphabet.ids(text), script, rows=1, window=len(text), seed=0)
    _, targets, words = character_batch(windows, 0)
    predicted = script.alphabet.text(targets[1:-1, 0].numpy())
    assert len(words) >= 5
    for _, first, last, word in words.tolist():
        assert script.word_classes.get(predicted[first : last + 1], 0) == word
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
