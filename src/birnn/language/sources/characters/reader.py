"""The trained character network, in int8."""

import numpy as np
from torch import Tensor

from birnn.language.sources.characters.network import Network
from birnn.language.sources.reader import Position, Reader
from birnn.layers import accelerate


class CharacterReader(Reader):
    margins = (13, 10, 8, 7, 6)

    def __init__(self, network: Network) -> None:
        self.network = accelerate(network, precision="int8")
        self.towers = network.towers

    def embed(self, direction: int, symbols: Tensor) -> Tensor:
        return self.network.towers[direction].embed(symbols)

    def predict(self, direction: int, outputs: Tensor, rows: Tensor, symbols: Tensor) -> Tensor:
        classes = self.expect(direction, outputs)
        chosen = classes[rows, symbols.clamp(max=classes.shape[1] - 1)]
        return self.network.of_symbols(chosen, symbols)

    def expect(self, direction: int, outputs: Tensor) -> Tensor:
        """Each class's log-probability after each row."""
        return self.network.towers[direction].output(outputs).log_softmax(-1)


class Follower:
    """A guide for a beam search."""

    def __init__(self, reader: CharacterReader, direction: int, position: Position) -> None:
        self.reader, self.direction, self.position = reader, direction, position

    def expectations(self) -> np.ndarray:
        return self.reader.expect(self.direction, self.position.outputs).numpy()

    def follow(self, rows: np.ndarray, symbols: np.ndarray) -> None:
        self.position = self.reader.advance(self.direction, self.position, rows, symbols)
