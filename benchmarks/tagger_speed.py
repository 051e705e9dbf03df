"""Tag a CoNLL-U file with birnn and with UDPipe 1, side by side on one thread.

    python benchmarks/tagger_speed.py MODEL TRAIN.conllu TEST.conllu --udpipe upos.udpipe

MODEL is a UPOS tagger trained on TRAIN. UDPipe is trained on the same file, for UPOS alone,
unless its model file exists. Each reads the file, tags it and writes CoNLL-U; loading the
model is not timed. `birnn tagger tag` also runs on many copies of TEST, for its peak memory.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from ufal import udpipe

import birnn

UPOS_ALONE = ";".join(
    f"{verb}_{column}=0" for verb in ("use", "provide") for column in ("lemma", "xpostag", "feats")
)


def train_udpipe(path: Path, iterations: int) -> bytes:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(path.read_text(encoding="utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    tagger, error = f"iterations={iterations};{UPOS_ALONE}", udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", tagger, "none", error
    )
    if error.occurred():
        sys.exit(error.message)
    return model


def upos_of(conllu: str) -> list[str]:
    rows = (line.split("\t") for line in conllu.split("\n"))
    return [row[3] for row in rows if row[0].isdecimal()]


def compare_speed(model: str, peer: Path, test: Path, rounds: int) -> None:
    torch.set_num_threads(1)
    loaded = udpipe.Model.load(str(peer))
    pipeline = udpipe.Pipeline(
        loaded, "conllu", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu"
    )
    # A fresh tagger for each round, so that none has met the file's words before.
    taggers = [birnn.Tagger.from_pretrained(model) for _ in range(1 + rounds)]
    contenders = {
        "birnn": lambda: "".join(taggers.pop().tag_file(test)),
        "UDPipe 1": lambda: pipeline.process(test.read_text(encoding="utf-8")),
    }
    gold = upos_of(test.read_text(encoding="utf-8"))
    speeds, accuracies = {name: [] for name in contenders}, {}
    for _ in range(1 + rounds):
        for name, tag in contenders.items():
            start = time.perf_counter()
            text = tag()
            speeds[name].append(len(gold) / (time.perf_counter() - start))
            accuracies[name] = statistics.mean(map(str.__eq__, gold, upos_of(text)))
    print("\n| Tagger | Words a second, median | Slowest | Fastest | UPOS |\n|---|---|---|---|---|")
    for name, (_, *timed) in speeds.items():
        figures = " | ".join(f"{of(timed):,.0f}" for of in (statistics.median, min, max))
        print(f"| {name} | {figures} | {accuracies[name]:.2%} |")


def measure_memory(model: str, test: Path) -> None:
    text = test.read_text(encoding="utf-8")
    print("| Words | Seconds, with start-up | Peak memory, MB |\n|---|---|---|")
    for copies in (4, 40):
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".conllu") as file:
            file.writelines([text] * copies)
            file.flush()
            start = time.perf_counter()
            command = [sys.executable, "-m", "birnn", "tagger", "tag", file.name, "-m", model]
            one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=one_thread)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        if status:
            sys.exit("birnn tagger tag failed")
        print(f"| {copies * len(upos_of(text)):,} | {seconds:.1f} | {usage.ru_maxrss / 1024:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--udpipe", type=Path, required=True, help="UDPipe's model file")
    parser.add_argument("--iterations", type=int, default=1, help="of UDPipe's training")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    measure_memory(options.model, options.test)  # first: a child's peak starts at its parent's size
    if not options.udpipe.exists():
        options.udpipe.write_bytes(train_udpipe(options.train, options.iterations))
    compare_speed(options.model, options.udpipe, options.test, options.rounds)


if __name__ == "__main__":
    main()
