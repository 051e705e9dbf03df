"""Two towers over characters, and heads that name a letter or a word from both sides."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from birnn.language.sources.recurrent import Tower, draw_classes, surroundings
from birnn.text.alphabet import UNKNOWN
from birnn.training.muon import InnerLinear

MAX_CLASSES = 2048
_LETTER_HEAD_WEIGHT = 0.3
_WORD_HEAD_WEIGHT = 1.5
_COMMON_WORDS = 512  # these are in every training batch's softmax
_RARE_WORDS_DRAWN = 1024


@dataclass(frozen=True)
class Sizes:
    symbols: int
    classes: int  # the rarest symbols share the last class; the counts tell them apart
    embedding: int
    hidden: int
    layers: int
    words: int  # listed words and one class for all others, or 0 for no word head
    word_embedding: int


class CharacterTower(Tower):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes.embedding, sizes.hidden, sizes.layers)
        self.embedding = nn.Embedding(sizes.classes, sizes.embedding)
        self.output = nn.Linear(sizes.hidden, sizes.classes)

    def embed(self, symbols: Tensor) -> Tensor:
        return self.embedding(symbols.clamp(max=self.embedding.num_embeddings - 1))


class WordHead(nn.Module):
    """Names the word between two states. Classes are in order of frequency."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        both = 2 * sizes.hidden
        self.meaning = nn.Sequential(
            InnerLinear(both, both), nn.GELU(), InnerLinear(both, sizes.word_embedding)
        )
        self.output = nn.Linear(sizes.word_embedding, sizes.words)

    def forward(self, both: Tensor) -> Tensor:
        return self.output(self.meaning(both))

    def surprise(self, both: Tensor, words: Tensor) -> Tensor:
        """The summed cross-entropy, in which a sample of the rare words stands for them all."""
        weight, bias = self.output.weight, self.output.bias
        chances = torch.full_like(bias, min(1, _RARE_WORDS_DRAWN / len(bias)))
        chances[:_COMMON_WORDS] = 1
        drawn, extra = draw_classes(chances, words)
        logits = functional.linear(self.meaning(both), weight[drawn], bias[drawn] + extra)
        places = torch.searchsorted(drawn, words.contiguous())
        return functional.cross_entropy(logits, places, reduction="sum")


class Network(nn.Module):
    """Predicts a character from the left, from the right and from both; and a word from both."""

    def __init__(self, sizes: Sizes, dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes, self.dropout = sizes, dropout
        self.forward_model, self.backward_model = CharacterTower(sizes), CharacterTower(sizes)
        inner = sizes.hidden // 2
        self.letter_head = nn.Sequential(
            InnerLinear(2 * sizes.hidden, inner), nn.GELU(), nn.Linear(inner, sizes.classes)
        )
        self.word_head = WordHead(sizes) if sizes.words else None

    @property
    def towers(self) -> tuple[CharacterTower, CharacterTower]:
        return self.forward_model, self.backward_model

    def surroundings(self, symbols: Tensor) -> tuple[Tensor, Tensor]:
        inputs = self.forward_model.embed(symbols), self.backward_model.embed(symbols)
        return surroundings(self.towers, inputs, self.dropout * self.training)

    def letter_logits(self, before: Tensor, after: Tensor) -> list[Tensor]:
        """From the left, from the right, and from both sides."""
        both = self.letter_head(torch.cat([before, after], -1))
        return [self.forward_model.output(before), self.backward_model.output(after), both]

    def log_probs(self, logits: Tensor, symbols: Tensor) -> Tensor:
        """Of the given symbols. Rare ones share their class evenly, and unknown ones are free."""
        classes = symbols.clamp(max=self.sizes.classes - 1).long()
        return self.of_symbols(logits.log_softmax(-1).gather(-1, classes), symbols)

    def of_symbols(self, of_classes: Tensor, symbols: Tensor) -> Tensor:
        """Log-probabilities of symbols, from those of their classes."""
        last = self.sizes.classes - 1
        shared = (symbols >= last) * math.log(self.sizes.symbols - last)
        return (of_classes - shared) * (symbols != UNKNOWN)

    def forward(self, inputs: Tensor, targets: Tensor, words: Tensor) -> Tensor:
        """The training loss. Its value is each direction's mean bits a character.

        A row of `words` is a word's column in the batch, its first and last position, and its
        class. Positions do not count the first symbol, which is never predicted.
        """
        before, after = self.surroundings(inputs)
        targets = targets[1:-1, :, None]
        known = (targets != UNKNOWN).sum().clamp(min=1) * math.log(2)
        left, right, both = (
            -self.log_probs(logits.float(), targets).sum() / known
            for logits in self.letter_logits(before, after)
        )
        two_sided = _LETTER_HEAD_WEIGHT * both
        if self.word_head is not None and self.training:
            column, first, last, word = words.T
            around = torch.cat([before[first, column], after[last, column]], -1)
            two_sided += _WORD_HEAD_WEIGHT * self.word_head.surprise(around, word) / known
        # The two-sided heads add their gradient but not their value, so that the curve of this
        # loss can be set beside any language model's.
        return (left + right + two_sided - two_sided.detach()) / 2
