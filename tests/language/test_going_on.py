"""`birnn train --from`."""

import random

import pytest

from birnn import Filler, InputError
from birnn.fill import train


@pytest.fixture(scope="module")
def dialect(tmp_path_factory):
    draw = random.Random(0).choice
    lines = (f"The ƿolf hoƿls by the {draw(['mill', 'ƿood'])} at {n}." for n in range(80))
    path = tmp_path_factory.mktemp("dialect") / "dialect.txt"
    path.write_text("\n".join(lines), "utf-8")
    return path


def test_a_model_learns_new_letters_and_keeps_what_it_knew(filler, corpus, dialect, tmp_path):
    train(dialect, tmp_path / "new", steps=30, start_from=corpus.with_name("model"))
    again = Filler.from_pretrained(tmp_path / "new")
    assert again.model.script.characters.startswith(filler.model.script.characters)
    assert [source.name for source in again.model.sources] == ["counts", "earlier1", "network"]
    assert again.model.mixtures["long"].weights["earlier1_inside"] != 0
    assert again.fill("The #olf ho#ls by", gap_char="#").filled == "The ƿolf hoƿls by"
    assert again.fill("The hen cl###s near", gap_char="#").filled == "The hen clucks near"


def test_a_missing_model_is_named(dialect, tmp_path):
    with pytest.raises(InputError, match="nowhere does not exist"):
        train(dialect, tmp_path / "new", steps=1, start_from=tmp_path / "nowhere")
    assert not (tmp_path / "new").exists()
