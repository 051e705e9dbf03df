import random

import pytest

from birnn.fill import train

SOUNDS = {"cat": "purrs", "dog": "barks", "owl": "hoots", "hen": "clucks", "wolf": "howls"}
PLACES = ["mill", "office", "café", "river", "farmer's gate", "old barn", "wood", "church"]
TIMES = ["at dawn", "at noon", "at night", "all day", "in spring", "in the rain", "once more"]


@pytest.fixture(scope="session")
def sentences():
    """An animal and its sound each give the other away, so both sides of a gap matter."""
    draw = random.Random(0).choice
    return [
        f"The {animal} {SOUNDS[animal]} {draw(['by', 'near'])} the {draw(PLACES)} {draw(TIMES)}."
        for animal in list(SOUNDS) * 120
    ]


@pytest.fixture(scope="session")
def corpus(sentences, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "animals.txt"
    path.write_text("\n".join(sentences), "utf-8")
    return path


@pytest.fixture(scope="session")
def filler(corpus):
    return train(corpus, corpus.with_name("model"), steps=100)
