import random

import pytest

from birnn.notebook import corpus


@pytest.fixture(scope="session")
def text():
    """Random words: the spelling can be learned, the next word only by looking."""
    words = ["time", "traveller", "machine", "café", "fire", "grey", "dimension", "of", "the", "is"]
    choose = random.Random(0).choices
    return "".join(" ".join(choose(words, k=9)).capitalize() + "\n" for _ in range(110))


@pytest.fixture(scope="session")
def text_file(text, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "words.txt"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture(autouse=True)
def _no_real_download(monkeypatch):
    monkeypatch.setattr(corpus, "NOVEL_URL", "no test may fetch the novel")
