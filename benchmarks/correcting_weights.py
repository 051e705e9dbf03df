"""Fit src/birnn/correct/weights.json. docs/correcting.md names the sets that it was fitted on.

Each set is corrected as it was read, as clean text and as lone lines: the weights must know all.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import torch
import typer
from rapidfuzz.distance import Levenshtein
from torch.nn.functional import binary_cross_entropy_with_logits

from birnn import Corrector
from birnn.correct.edits import Alignment
from birnn.correct.evidence import Evidence, gather
from birnn.correct.files import read_pairs
from birnn.correct.scoring import WEIGHTS, Weights, candidates
from birnn.correct.view import View
from birnn.text.streams import in_parts

UNITS, RIDGE = 12, 12.0
SIGNS = (
    "odds",
    "high_odds",
    "own_size",
    "change",
    "likelihood",
    "familiarity",
    "local_rate",
    "name",
)


class Sample(NamedTuple):
    evidence: Evidence
    alignment: Alignment
    errors: np.ndarray  # that each reading leaves


def samples(corrector: Corrector, pairs: list[tuple[str, str]]) -> list[Sample]:
    found = []
    for part in in_parts(pairs, lambda pair: len(pair[0]), 1 << 16):
        read, true = (View(corrector._language, "\n".join(s)) for s in zip(*part, strict=True))
        evidence = gather(read, corrector._channel, corrector.profile.words)
        alignment, errors = Alignment(read.text, true.text), []
        for site in evidence.readings.sites:
            before, after, truth = alignment.around(site.start, site.end)
            errors += [Levenshtein.distance(before + r + after, truth) for r in site.readings]
        if errors:
            found.append(Sample(evidence, alignment, np.array(errors)))
    return found


def lone_lines(corrector: Corrector, pairs: list[tuple[str, str]]) -> list[Sample]:
    """The first few words of each passage, with nothing else to learn from."""
    found = []
    for number, (read, true) in enumerate(pairs):
        length = min(30 + 17 * (number % 9), len(read))
        _, after, true = Alignment(read, true).around(0, length)
        read, true = (text.rpartition(" ")[0] for text in (read[:length] + after, true))
        for text in (read, true)[: 1 + (number % 2)]:
            found += samples(corrector.learn([text]), [(text, true)])
    return found


def fit_readings(found: list[Sample]) -> Weights:
    """The likeliest weights for the readings that leave the fewest errors."""
    names = list(found[0].evidence.columns)
    rows = np.concatenate([np.stack([e.columns[n] for n in names], 1) for e, _, _ in found])
    best = np.concatenate([e.readings.behind(-errors) == 0 for e, _, errors in found])
    starts = np.concatenate([np.diff(e.readings.owners, prepend=-1) for e, _, _ in found])
    scales = rows.std(0) + 0.2
    rows, best = torch.tensor(rows / scales, dtype=torch.float32), torch.tensor(best)
    owners, zeros = (
        torch.tensor(starts.cumsum() - 1),
        torch.zeros(starts.sum(), dtype=torch.float64),
    )
    torch.manual_seed(0)
    own, inner, units = (
        torch.zeros(len(names)),
        torch.randn(len(names), UNITS) / 10,
        torch.randn(UNITS) / 10,
    )

    def loss() -> torch.Tensor:
        odds = (rows @ own + torch.tanh(rows @ inner) @ units).clamp(-40, 40).double().exp()
        shares = zeros.index_add(0, owners, odds * best) / zeros.index_add(0, owners, odds)
        size = inner.square().sum() + 0.3 * units.square().sum() + 0.1 * own.square().sum()
        return (RIDGE * size - shares.log().sum()) / len(zeros)

    minimise(loss, own, inner, units)
    table = torch.column_stack([own, inner]).detach().numpy() / scales[:, None]
    return Weights(dict(zip(names, table.round(3).tolist(), strict=True)), rounded(units), {})


def fit(found: list[Sample]) -> Weights:
    weights, tables, right = fit_readings(found), [], []
    for evidence, alignment, _ in found:
        changes, _, signs = candidates(evidence, weights.shares(evidence))
        tables.append(np.stack([signs[name] for name in SIGNS], 1))
        right += [alignment.is_right(*change[:3]) for change in changes]
    rows, outcomes = (torch.tensor(a, dtype=torch.float32) for a in (np.concatenate(tables), right))
    own = torch.zeros(len(SIGNS))
    minimise(lambda: binary_cross_entropy_with_logits(rows @ own, outcomes), own)
    return replace(weights, of_changes=dict(zip(SIGNS, rounded(own), strict=True)))


def minimise(loss: Callable[[], torch.Tensor], *parameters: torch.Tensor) -> None:
    parameters = [parameter.requires_grad_() for parameter in parameters]
    optimiser = torch.optim.LBFGS(
        parameters, max_iter=150, history_size=20, line_search_fn="strong_wolfe"
    )

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value.detach()

    optimiser.step(step)


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 3) for value in values.tolist()]


def save(weights: Weights) -> None:
    """A line for each column."""
    WEIGHTS.write_text(
        json.dumps(asdict(weights)).replace('], "', '],\n"').replace('}, "', '},\n"') + "\n"
    )


def main(
    sets: Annotated[
        list[str],
        typer.Argument(
            help="Each MODEL,READ,TRUE, and perhaps ,READ,TRUE of examples. No MODEL: bundled."
        ),
    ],
) -> None:
    found = []
    for paths in sets:
        model, *files = paths.split(",")
        corrector = Corrector.from_pretrained(Path(model) if model else None)
        pairs = read_pairs(*files[:2])
        reads, trues = zip(*pairs, strict=True)
        clean, learned = list(zip(trues, trues, strict=True)), corrector.learn(reads)
        found += samples(learned, pairs) + samples(learned, clean[::2])
        found += samples(corrector.learn(trues), clean) + lone_lines(corrector, pairs)
        if files[2:]:
            found += samples(corrector.learn(reads, examples=read_pairs(*files[2:])), pairs)
    save(fit(found))


if __name__ == "__main__":
    typer.run(main)
