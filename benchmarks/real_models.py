"""Models that other people wrote, from end to end, before and after `accelerate`.

pip install torchaudio pytorch-forecasting easyocr fastai resemblyzer
python benchmarks/real_models.py [--only NAME...] [--speech FILE.wav...]

Only the voice encoder's weights come with its package. The others keep their random ones, which
take the same time but say little about int8's accuracy.
"""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import birnn


class Case(NamedTuple):
    model: nn.Module
    run: Callable[[], Tensor]
    trains: bool = False


def tacotron(options: argparse.Namespace) -> Case:
    """60 symbols to 100 frames. Its decoder is two `LSTMCell`s."""
    from torchaudio.models import Tacotron2

    model = Tacotron2(decoder_max_step=100, decoder_early_stopping=False).eval()
    symbols = torch.randint(1, 148, (1, 60))
    return Case(model, lambda: model.infer(symbols)[0])


def deepar(options: argparse.Namespace) -> Case:
    """A training step's loss and gradients, on 128 series of 60 + 20 steps. It subclasses LSTM."""
    import pandas as pd
    from pytorch_forecasting import DeepAR, TimeSeriesDataSet

    values = np.random.default_rng(0).normal(size=(128, 80)).cumsum(1)
    series, step = np.indices(values.shape).reshape(2, -1)
    data = TimeSeriesDataSet(
        pd.DataFrame({"series": series, "step": step, "value": values.ravel()}),
        time_idx="step",
        target="value",
        group_ids=["series"],
        max_encoder_length=60,
        max_prediction_length=20,
        time_varying_unknown_reals=["value"],
    )
    model = DeepAR.from_dataset(data, hidden_size=30, rnn_layers=2)
    x, y = next(iter(data.to_dataloader(train=False, batch_size=128)))

    def run() -> Tensor:
        model.zero_grad()
        prediction = model(x)["prediction"]
        model.loss(prediction, y).backward()
        return prediction.detach()

    return Case(model, run, trains=True)


def easyocr(options: argparse.Namespace) -> Case:
    """The English recogniser, quantized as its loader leaves it, on a line of 64 × 640 pixels."""
    from easyocr.model.vgg_model import Model

    model = Model(input_channel=1, output_channel=256, hidden_size=256, num_class=97).eval()
    torch.ao.quantization.quantize_dynamic(model, dtype=torch.qint8, inplace=True)
    line = torch.rand(1, 1, 64, 640)
    return Case(model, lambda: model(line, None))


def fastai(options: argparse.Namespace) -> Case:
    """The AWD-LSTM classifier on 8 texts of 72 tokens, which come as a subclass of Tensor."""
    from fastai.text.data import TensorText
    from fastai.text.models import AWD_LSTM, get_text_classifier

    model = get_text_classifier(AWD_LSTM, 10_000, 2).eval()
    texts = TensorText(torch.randint(2, 10_000, (8, 72)))
    return Case(model, lambda: model(texts)[1].as_subclass(Tensor))


def resemblyzer(options: argparse.Namespace) -> Case:
    """The voice encoder, on the windows that `embed_utterance` would cut from each recording."""
    from resemblyzer import VoiceEncoder, preprocess_wav, wav_to_mel_spectrogram

    model = VoiceEncoder("cpu", verbose=False)
    spectra = [wav_to_mel_spectrogram(preprocess_wav(path)) for path in options.speech]
    batches = [torch.from_numpy(s).unfold(0, 160, 77).transpose(1, 2).contiguous() for s in spectra]
    return Case(model, lambda: torch.cat([model(batch) for batch in batches]))


MODELS = {make.__name__: make for make in (tacotron, deepar, easyocr, fastai, resemblyzer)}


def measure(name: str, options: argparse.Namespace) -> str:
    cases = {}
    for way in ("PyTorch", "float32", "int8"):
        torch.manual_seed(0)
        case = MODELS[name](options)
        if way != "int8" or not case.trains:
            cases[way] = case
        if way != "PyTorch":
            birnn.accelerate(case.model, precision=way)
    cases["no oneDNN"] = cases["PyTorch"]
    seconds: dict[str, list[float]] = {way: [] for way in cases}
    outputs = {}
    for _ in range(1 + options.rounds):
        for way, case in cases.items():
            torch.manual_seed(1)  # for dropout
            onednn = torch.backends.mkldnn.flags(enabled=way != "no oneDNN", allow_tf32=None)
            with torch.set_grad_enabled(case.trains), onednn:
                start = time.perf_counter()
                outputs[way] = case.run()
                seconds[way].append(time.perf_counter() - start)
    taken = {way: statistics.median(times[1:]) for way, times in seconds.items()}
    stock, expected = min(taken["PyTorch"], taken["no oneDNN"]), outputs["PyTorch"]
    cells = [name, f"{stock * 1e3:.3g}"]
    for way in ("float32", "int8"):
        if way in cases:
            error = (outputs[way] - expected).norm() / expected.norm()
            cells += f"{stock / taken[way]:.2f}×", f"{error:.0e}"
    if not case.trains:
        before = birnn.explain(cases["PyTorch"].model, cases["PyTorch"].run)
        cells.append(f"{sum(entry.share for entry in before.entries):.0%}")
    return "| " + " | ".join(cells) + " |" * (8 - len(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--speech", nargs="+", default=[], help="recordings for the voice encoder")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    if "resemblyzer" in options.only and not options.speech:
        parser.error("resemblyzer needs --speech")
    warnings.filterwarnings("ignore", "(?!birnn)")
    print("| Model | PyTorch, ms | float32 | Error | int8 | Error | Recurrent share |")
    print("|---" * 7 + "|")
    for name in options.only:
        print(measure(name, options), flush=True)


if __name__ == "__main__":
    main()
