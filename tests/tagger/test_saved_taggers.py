from pathlib import Path

import pytest

from birnn import Tagger


# These folders must never be made again: people's own look like them.
@pytest.mark.parametrize("folder", ["format_1", "format_3"])
def test_each_format_still_gives_the_tags_that_it_gave(folder):
    sentences = [["mr", "Бгд", "Клм", "run", "the", "run"], ["the", "прéos", "дгit", "at", "Мнп"]]
    assert Tagger.from_pretrained(Path(__file__).with_name(folder)).tag(sentences) == [
        ["O", "B-PER", "I-PER", "O", "O", "O"],
        ["O", "O", "O", "O", "B-LOC"],
    ]


def test_format_1_still_knows_the_words_that_it_saw(tmp_path):
    (tmp_path / "file").write_text("the\tO\nmr\tO\nNew\tB-PER\n")
    tagger = Tagger.from_pretrained(Path(__file__).with_name("format_1"))
    assert tagger.evaluate(tmp_path / "file").unseen_words == 1
