"""A beam search for what was printed, over the counts' automaton and the channel's rules.

The search cuts the read text into pieces. Each is copied, or replaced by a rule or by any one
symbol, or dropped, or copied after something that the scanner missed. Paths that reach the same
place in the same state meet in a lattice, which gives the best path and the detours from it.
"""

from typing import NamedTuple

import numpy as np

from birnn.kernels.jit import compiled, compiled_lean
from birnn.language.sources.counts.reading import wide
from birnn.language.sources.counts.smoothing import Automaton
from birnn.text.alphabet import PAD

LONGEST = 3  # of a rule's two sides
UNKNOWN_LOG_PROB = -8.0  # of a symbol that the counts lack
_BITS = 21  # what an arc writes is packed into one integer, first symbol lowest
_MASK = (1 << _BITS) - 1
_AHEAD = 6
_FOUND = np.dtype([("length", "i8"), ("total", "f8"), ("state", "i8"), ("written", "i8")])
_RING = LONGEST + 1


class Moves(NamedTuple):
    """What may happen at each place of a text. A score is the channel's, relative to copying."""

    spans: np.ndarray  # [place, n] is the range of rules that read the next n symbols
    written: np.ndarray  # by rule: what it writes, packed
    scores: np.ndarray  # by rule, falling within each range
    unlisted: np.ndarray  # [place] scores adding any symbol, swapping for any, and dropping
    writable: np.ndarray  # by symbol


class Search(NamedTuple):
    weight: float = 0.85  # of the counts against the channel
    width: int = 12
    beam: float = 8.0  # how far a path may trail the best one
    margin: float = 6.0  # and a detour that is kept
    usual: float = 1.3  # what each symbol ahead is expected to cost a path that is right


@compiled_lean
def _read(
    automaton: Automaton, weight: float, state: int, symbols: int, total: float, floor: float
) -> tuple[float, int]:
    """The total and state after some packed symbols, or as soon as it falls to the floor.

    Most edits fail at once, so that giving up while backing off saves a third of the search.
    """
    states, edges = automaton
    while symbols and total > floor:
        symbol, edge, end = symbols & _MASK, states[state]["first"], states[state + 1]["first"]
        while edge < end and edges[edge]["symbol"] < symbol:
            edge += 1
        if edge < end and edges[edge]["symbol"] == symbol:
            total += weight * edges[edge]["log_prob"]
            state, symbols = wide(edges[edge]["target"]), symbols >> _BITS
        elif state:
            total += weight * states[state]["backoff"]
            state = wide(states[state]["shorter"])
        else:
            total, symbols = total + weight * UNKNOWN_LOG_PROB, symbols >> _BITS
    return total, state


@compiled_lean
def _extend(
    automaton: Automaton,
    weight: float,
    moves: Moves,
    place: int,
    symbol: int,
    start: int,
    before: float,
    floors: np.ndarray,
    visited: np.ndarray,
    found: np.ndarray,
) -> int:
    """Note a path's edits at one place, after the copy in `found[0]`. Returns how many are there.

    One that reads n symbols must end above `floors[n]`. `visited[PAD]` counts the calls.
    """
    states, edges = automaton
    count = 1
    for n in range(LONGEST + 1):
        for rule in range(moves.spans[place, n, 0], moves.spans[place, n, 1]):
            total, symbols = before + moves.scores[rule], moves.written[rule]
            if total <= floors[n]:
                break
            if n == 0:
                symbols |= symbol << (_BITS if symbols <= _MASK else 2 * _BITS)
            total, state = _read(automaton, weight, start, symbols, total, floors[n])
            if total > floors[n]:
                count = _note(found, count, max(n, 1), total, state, symbols)
    added, swapped, dropped = (
        moves.unlisted[place, 0],
        moves.unlisted[place, 1],
        moves.unlisted[place, 2],
    )
    floor = floors[1]
    if before + dropped > floor:
        count = _note(found, count, 1, before + dropped, start, 0)
    # The automaton names the few symbols that are likely enough, longest context first.
    context, needed = start, floor - max(added, swapped)
    visited[PAD] += 1
    while before > needed:
        for index in range(states[context]["first"], states[context + 1]["first"]):
            other, target = wide(edges[index]["symbol"]), wide(edges[index]["target"])
            said = before + weight * edges[index]["log_prob"]
            if said > needed and visited[other] != visited[PAD] and moves.writable[other]:
                if said + swapped > floor and other != symbol:
                    count = _note(found, count, 1, said + swapped, target, other)
                total, state = _read(automaton, weight, target, symbol, said + added, floor)
                if total > floor:
                    count = _note(found, count, 1, total, state, other | symbol << _BITS)
            visited[other] = visited[PAD]
        if context == 0:
            break
        before += weight * states[context]["backoff"]
        context = wide(states[context]["shorter"])
    return count


@compiled_lean
def _note(
    found: np.ndarray, count: int, length: int, total: float, state: int, symbols: int
) -> int:
    if count < len(found):
        f = found[count]
        f["length"], f["total"], f["state"], f["written"] = length, total, state, symbols
    return min(count + 1, len(found))


@compiled
def _lattice(
    automaton: Automaton, state: int, text: np.ndarray, moves: Moves, search: Search
) -> tuple[list, list, list]:
    """Arcs as (tail, head, score, written); and each node's place and best arc. Node 1 ends it."""
    weight, width, beam, margin, usual = search
    arcs, places, best_arcs = [(0, 0, 0.0, 0)], [0, len(text)], [0, 0]
    # The best nodes at the next few places, in a ring. Each row is sorted.
    filled = np.zeros(_RING, np.int64)
    nodes, states = np.zeros((_RING, width), np.int64), np.zeros((_RING, width), np.int64)
    totals = np.zeros((_RING, width))
    filled[0], states[0, 0] = 1, state
    floors, ahead = np.zeros(LONGEST + 1), np.zeros(_AHEAD + 1)
    visited, found = np.zeros(len(moves.writable), np.int64), np.zeros(256, _FOUND)
    for place in range(len(text)):
        here, symbol, reach = place % _RING, wide(text[place]), min(_AHEAD, len(text) - place)
        # An edit can win back no more than what the text as read is about to lose.
        ahead[0], state = totals[here, 0], states[here, 0]
        for k in range(reach):
            following = wide(text[place + k])
            ahead[k + 1], state = _read(automaton, weight, state, following, ahead[k], -np.inf)
        for n in range(1, min(LONGEST, reach) + 1):
            floors[n] = max(ahead[n] - beam, ahead[reach] + (reach - n + 1) * usual - margin)
        floors[0] = floors[1]
        for rank in range(filled[here]):
            tail, start, before = nodes[here, rank], states[here, rank], totals[here, rank]
            if before < ahead[0] - beam:
                break
            total, state = _read(automaton, weight, start, symbol, before, -np.inf)
            _note(found, 0, 1, total, state, symbol)
            count = _extend(
                automaton, weight, moves, place, symbol, start, before, floors, visited, found
            )
            hopeless = rank > 0 and total < min(floors[1], ahead[1] - margin)
            for f in found[int(hopeless) : count]:
                length, total, state, symbols = f["length"], f["total"], f["state"], f["written"]
                row, slot = (place + length) % _RING, 0
                while slot < filled[row] and states[row, slot] != state:
                    slot += 1
                if slot < filled[row]:
                    head = nodes[row, slot]
                elif slot < width or total > totals[row, -1]:
                    head, slot = len(places), min(slot, width - 1)
                    filled[row], totals[row, slot] = slot + 1, -np.inf
                    places.append(place + length)
                    best_arcs.append(0)
                else:
                    continue
                if total > totals[row, slot]:
                    while slot and total > totals[row, slot - 1]:
                        nodes[row, slot], states[row, slot] = (
                            nodes[row, slot - 1],
                            states[row, slot - 1],
                        )
                        totals[row, slot] = totals[row, slot - 1]
                        slot -= 1
                    nodes[row, slot], states[row, slot], totals[row, slot] = head, state, total
                    best_arcs[head] = len(arcs)
                if total > totals[row, slot] - margin:
                    arcs.append((tail, head, total - before, symbols))
        filled[here] = 0
    best_arcs[1] = len(arcs)
    for rank in range(filled[len(text) % _RING]):
        arcs.append((nodes[len(text) % _RING, rank], 1, 0.0, 0))
    return arcs, places, best_arcs


@compiled
def decode(
    automaton: Automaton,
    state: int,
    text: np.ndarray,
    moves: Moves,
    search: Search,
    space: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The best path and its detours.

    Returns what the path writes at each place, packed, or -1 inside a piece; each detour's start,
    end and number of symbols; all those symbols; and how far each detour trails the path. One that
    differs from the path on both sides of a `space` is two, and is left out.
    """
    arcs, places, best_arcs = _lattice(automaton, state, text, moves, search)
    to_node, from_node = np.full(len(places), -np.inf), np.full(len(places), -np.inf)
    to_node[0] = from_node[1] = 0
    next_arcs = np.zeros(len(places), np.int64)
    for tail, head, score, _ in arcs[1:]:
        to_node[head] = max(to_node[head], to_node[tail] + score)
    for arc in range(len(arcs) - 1, 0, -1):
        tail, head, score, _ = arcs[arc]
        if score + from_node[head] > from_node[tail]:
            from_node[tail], next_arcs[tail] = score + from_node[head], arc

    path, ends = np.full(len(text) + 1, -1), np.full(len(text) + 1, -1)
    on_path, node = np.zeros(len(places), np.bool_), 1
    on_path[0] = True
    while node:
        on_path[node] = True
        tail, _, _, symbols = arcs[best_arcs[node]]
        path[places[tail]], ends[places[tail]] = symbols, places[node]
        node = tail

    rows, trails, written = [(0, 0, 0)], [0.0], [0][:0]
    for arc in range(1, len(arcs)):
        tail, head, score, _ = arcs[arc]
        trail = to_node[1] - to_node[tail] - score - from_node[head]
        if arc == best_arcs[head] or trail > search.margin:
            continue
        detour = [arc]
        while not on_path[arcs[detour[0]][0]]:
            detour.insert(0, best_arcs[arcs[detour[0]][0]])
        while not on_path[arcs[detour[-1]][1]]:
            detour.append(next_arcs[arcs[detour[-1]][1]])
        length, parted, twofold = 0, False, False
        for number, part in enumerate(detour):
            tail, head, _, symbols = arcs[part]
            if path[places[tail]] != symbols or ends[places[tail]] != places[head]:
                length, twofold = number + 1, parted
            elif symbols == space:
                parted = True
        if length and not twofold:
            begun = len(written)
            for part in detour[:length]:
                symbols = arcs[part][3]
                while symbols:
                    written.append(symbols & _MASK)
                    symbols >>= _BITS
            first, last = arcs[detour[0]][0], arcs[detour[length - 1]][1]
            rows.append((places[first], places[last], len(written) - begun))
            trails.append(trail)
    return path[:-1], np.array(rows)[1:], np.array(written), np.array(trails)[1:]


def pack(symbols: np.ndarray) -> np.ndarray:
    """Padded rows as integers."""
    return (symbols.astype(np.int64) << _BITS * np.arange(symbols.shape[1])).sum(1)


def unpack(packed: np.ndarray) -> np.ndarray:
    return packed.clip(min=0)[:, None] >> _BITS * np.arange(LONGEST) & _MASK
