"""A model that someone else wrote: resemblyzer's voice encoder, before and after `accelerate`.

pip install resemblyzer
python benchmarks/voice_encoder.py SPEECH.wav...
"""

import statistics
import sys
import time

import numpy as np
import torch
from resemblyzer import VoiceEncoder, preprocess_wav, wav_to_mel_spectrogram

import birnn


def windows(path: str) -> torch.Tensor:
    """What `embed_utterance` hands to the network."""
    mel = wav_to_mel_spectrogram(preprocess_wav(path))
    return torch.from_numpy(mel).unfold(0, 160, 77).transpose(1, 2).contiguous()


@torch.no_grad()
def main(paths: list[str]) -> None:
    stock, float32, int8 = (VoiceEncoder("cpu", verbose=False) for _ in range(3))
    encoders = {
        "PyTorch": stock,
        "float32": birnn.accelerate(float32),
        "int8": birnn.accelerate(int8, precision="int8"),
    }
    batches = [windows(path) for path in paths]
    seconds: dict[str, list[float]] = {name: [] for name in encoders}
    embeddings = {}
    for _ in range(15):
        for name, encoder in encoders.items():
            start = time.perf_counter()
            embeddings[name] = np.concatenate([encoder(batch) for batch in batches])
            seconds[name].append(time.perf_counter() - start)
    print(f"{len(embeddings['PyTorch'])} windows of {len(paths)} recordings")
    for name, found in embeddings.items():
        taken = statistics.median(seconds[name])
        cosines = (found * embeddings["PyTorch"]).sum(1)
        print(
            f"{name}: {taken * 1e3:.1f} ms, {statistics.median(seconds['PyTorch']) / taken:.2f}×, "
            f"largest difference {np.abs(found - embeddings['PyTorch']).max():.1e}, "
            f"cosine mean {cosines.mean():.5f}, lowest {cosines.min():.5f}"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
