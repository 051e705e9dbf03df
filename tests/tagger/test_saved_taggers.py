from pathlib import Path

from birnn import Tagger

# Written by version 0.1.0. It must never be made again: people's own folders look like it.
FORMAT_1 = Path(__file__).with_name("format_1")


def test_format_1_still_gives_the_tags_that_it_gave():
    sentences = [["mr", "Бгд", "Клм", "run", "the", "run"], ["the", "прéos", "дгit", "at", "Мнп"]]
    assert Tagger.from_pretrained(FORMAT_1).tag(sentences) == [
        ["O", "B-PER", "I-PER", "O", "O", "O"],
        ["O", "O", "O", "O", "B-LOC"],
    ]
