"""Reading many texts with a trained tower, where those that begin alike share their steps."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from birnn.language.sources.recurrent import State, Tower

_ROWS_AT_ONCE = 2048


class Position(NamedTuple):
    """Where a tower stands after each of some texts."""

    state: State
    outputs: Tensor

    def take(self, rows: np.ndarray) -> "Position":
        index = torch.from_numpy(rows)
        hidden, cell = (part.index_select(1, index) for part in self.state)
        return Position((hidden, cell), self.outputs.index_select(0, index))


class Reader(ABC):
    """Direction 0 reads forward. Direction 1 is given its symbols reversed."""

    towers: tuple[Tower, Tower]
    # How far a row may be behind its site's best, in nats, after each symbol beyond the gap.
    margins: tuple[float, ...]

    @abstractmethod
    def embed(self, direction: int, symbols: Tensor) -> Tensor: ...

    @abstractmethod
    def predict(self, direction: int, outputs: Tensor, rows: Tensor, symbols: Tensor) -> Tensor:
        """The log-probability of each symbol after its row of the outputs."""

    def start(self, direction: int, contexts: np.ndarray, lengths: np.ndarray) -> Position:
        """After each row of padded symbols."""
        return self._read(direction, torch.from_numpy(contexts.T.copy()), None, lengths.tolist())

    def advance(
        self, direction: int, position: Position, rows: np.ndarray, symbols: np.ndarray
    ) -> Position:
        """After one more symbol from each of these rows."""
        index = torch.from_numpy(rows)
        hidden, cell = (part.index_select(1, index) for part in position.state)
        return self._read(direction, torch.from_numpy(symbols)[None], (hidden, cell), None)

    def log_probs(
        self,
        direction: int,
        position: Position,
        owners: np.ndarray,
        rows: np.ndarray,
        ends: np.ndarray,
        lengths: np.ndarray | None = None,
    ) -> np.ndarray:
        """Of the first `ends[i]` symbols of each row, read from the position of its owner.

        Owners are in order. With `lengths`, an owner's rows are all the same text after that many
        symbols. A row that falls far behind in that text is then not read on, and takes the best
        row's values for the rest.
        """
        found = np.zeros(rows.shape, np.float32)
        cuts = np.unique(np.searchsorted(owners, owners[::_ROWS_AT_ONCE])).tolist()
        for part in map(slice, cuts, [*cuts[1:], len(owners)]):
            race = (
                None
                if lengths is None
                else _Race(self.margins, owners[part], lengths[part], ends[part])
            )
            self._walk(direction, position, owners[part], rows[part], ends[part], race, found[part])
            if race:
                race.fill_in(found[part])
        return found

    def _walk(
        self,
        direction: int,
        position: Position,
        nodes: np.ndarray,
        rows: np.ndarray,
        ends: np.ndarray,
        race: "_Race | None",
        found: np.ndarray,
    ) -> None:
        """A step for each node of the rows' trie. `nodes` are rows of `position`."""
        live, span = np.flatnonzero(ends), int(rows.max()) + 1
        nodes = nodes[live]
        for depth in range(rows.shape[1]):
            symbols = rows[live, depth].astype(np.int64)
            chosen = map(torch.from_numpy, (nodes, symbols))
            found[live, depth] = gained = self.predict(direction, position.outputs, *chosen).numpy()
            going = ends[live] > depth + 1
            if race:
                going &= race.still_in(live, depth + 1, gained)
            if not going.any():
                return
            live = live[going]
            steps, nodes = np.unique((nodes * span + symbols)[going], return_inverse=True)
            position = self.advance(direction, position, *np.divmod(steps, span))

    def _read(
        self, direction: int, symbols: Tensor, state: State | None, lengths: list[int] | None
    ) -> Position:
        tower = self.towers[direction]
        _, last = tower.rnn(self.embed(direction, symbols), state, lengths=lengths)
        return Position(last, tower.norm(last[0][-1]))


class _Race:
    """Each row's total beside the best of its site's, at the same symbol beyond the gap."""

    def __init__(
        self, margins: tuple[float, ...], owners: np.ndarray, lengths: np.ndarray, ends: np.ndarray
    ) -> None:
        self.margins = np.array([np.inf, *margins])
        self.sites, self.lengths, self.ends = owners - owners[0], lengths, ends
        self.totals, self.read = np.zeros(len(ends)), np.zeros(len(ends), np.int64)
        self.best = np.full((self.sites[-1] + 1, (ends - lengths).max() + 1), -np.inf)

    def still_in(self, live: np.ndarray, depth: int, gained: np.ndarray) -> np.ndarray:
        self.totals[live] = totals = self.totals[live] + gained
        self.read[live] = depth
        beyond = np.maximum(depth - self.lengths[live], 0)
        places = self.sites[live], beyond
        np.maximum.at(self.best, places, totals)
        return totals >= self.best[places] - self.margins.take(beyond, mode="clip")

    def fill_in(self, found: np.ndarray) -> None:
        order = np.lexsort((self.totals, self.read == self.ends, self.sites))
        leaders = order[np.searchsorted(self.sites[order], self.sites, "right") - 1]
        places = np.arange(found.shape[1])
        rows, unread = ((places >= self.read[:, None]) & (places < self.ends[:, None])).nonzero()
        shift = self.lengths[leaders[rows]] - self.lengths[rows]
        found[rows, unread] = found[leaders[rows], unread + shift]
