"""A made-up language in which endings give the part of speech, and context decides the rest."""

import random
from functools import partial

import pytest

from birnn.tagger import train, trainer
from birnn.training.loop import Rates


def made_up_sentences(count, seed):
    """Rows of word, part of speech and span label. Names and most stems never recur."""
    draw = random.Random(seed)

    def stem():
        return "".join(draw.choices("бгдклмнпрé", k=draw.randint(2, 5)))

    def phrase():
        if draw.random() < 0.5:
            return [("the", "DET", "O"), (draw.choice([stem() + "os", "run"]), "NOUN", "O")]
        title, kind = draw.choice([("mr", "PER"), ("at", "LOC")])
        letters = "BII"[: draw.randint(1, 3)]
        return [(title, "X", "O"), *((stem().title(), "PROPN", f"{x}-{kind}") for x in letters)]

    def verb():
        return draw.choice([stem() + "it", "run"]), "VERB", "O"

    return [[*phrase(), verb(), *phrase(), (draw.choice('#"'), "SYM", "O")] for _ in range(count)]


def as_columns(sentences):
    return "".join("".join(" ".join(row) + "\n" for row in rows) + "\n" for rows in sentences)


def as_conllu(sentences):
    lines = []
    for number, rows in enumerate(sentences):
        lines.append(f"# sent_id = {number}\n")
        for index, (word, tag, _) in enumerate(rows, 1):
            fields = [index, word, "_", tag, tag[0].lower(), "_", 0, "dep", "_", "_"]
            lines.append("\t".join(map(str, fields)) + "\n")
        lines.append("\n")
    return "".join(lines)


@pytest.fixture(scope="session")
def new_sentences():
    return made_up_sentences(40, seed=1)


@pytest.fixture(scope="session")
def data(tmp_path_factory, new_sentences):
    folder = tmp_path_factory.mktemp("tagging")
    for name, sentences in {"train": made_up_sentences(110, seed=0), "test": new_sentences}.items():
        (folder / f"{name}.conllu").write_text(as_conllu(sentences), encoding="utf-8")
        (folder / f"{name}.conll").write_text(as_columns(sentences), encoding="utf-8")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _small_and_quick():
    """In float32, as each further precision is another kernel to compile."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("birnn.training.machines.Machine.bf16", False)
        patch.setattr(trainer, "Sizes", partial(trainer.Sizes, spelling=16, feature=16, hidden=32))
        patch.setattr(trainer, "_RATES", Rates(0.05, 0.05))
        yield


@pytest.fixture(scope="session")
def speech(data):
    """A tagger of parts of speech, saved in `data / "speech"`."""
    return train(data / "train.conllu", data / "speech", steps=80, device="cpu")


@pytest.fixture(scope="session")
def names(data):
    """A tagger of spans, saved in `data / "names"`."""
    return train(data / "train.conll", data / "names", steps=80, device="cpu")


@pytest.fixture
def run(run_birnn):
    return partial(run_birnn, "tagger")
