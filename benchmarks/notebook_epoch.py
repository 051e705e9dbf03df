"""Time an epoch of the notebook's experiment on birnn.LSTM and on torch.nn.LSTM.

    python benchmarks/notebook_epoch.py timemachine.txt

Both train in float32 from the same weights on the same batches. Their epochs alternate, so
that a change in the machine's load reaches both.
"""

import argparse
import statistics
import time

import torch

import birnn
from birnn.notebook import Settings, load_corpus
from birnn.notebook.model import CharacterModel
from birnn.notebook.recipe import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--epochs", type=int, default=20, help="timed epochs of each")
    options = parser.parse_args()

    corpus, settings = load_corpus(options.corpus), Settings(device="cpu")
    runs = {}
    for name, layer in {"birnn.LSTM": birnn.LSTM, "torch.nn.LSTM": torch.nn.LSTM}.items():
        model = CharacterModel(len(corpus.symbols), settings, bidirectional=True, layer=layer)
        runs[name] = train(model, corpus.encode(corpus.train), settings.seed)

    seconds = {name: [] for name in runs}
    perplexities = {}
    for _ in range(1 + options.epochs):
        for name, run in runs.items():
            start = time.perf_counter()
            perplexities[name] = next(run)
            seconds[name].append(time.perf_counter() - start)

    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads")
    print("| Layer | Median epoch, s | Fastest | Slowest | First (not counted) | Last perplexity |")
    print("|---|---|---|---|---|---|")
    for name, (first, *rest) in seconds.items():
        figures = (statistics.median(rest), min(rest), max(rest), first, perplexities[name])
        print(f"| `{name}` | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |")
    ratios = [ours / theirs for ours, theirs in zip(*seconds.values(), strict=True)][1:]
    print(f"birnn takes {statistics.median(ratios):.2f} of the time (median over pairs of epochs)")


if __name__ == "__main__":
    main()
