import pytest

from birnn import InputError
from birnn.text import read_text
from birnn.text.files import list_files

WESTERN = ["“____”", "é", "café ____", "naïve – ____…\nÜber\n", "£5", "plain"]
OTHER_SCRIPTS = ["ⲁ#ⲃ", "□□", "𐌰𐌱 ____", "漢字\ufffd", "שלום ____", "[- - -]ο̣"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "cp1252") for text in WESTERN]
    + [(text, e) for text in WESTERN + OTHER_SCRIPTS for e in ("utf-8", "utf-8-sig", "utf-16")],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_saved_forms_read_alike(tmp_path, text, encoding, line_end):
    path = tmp_path / "text.txt"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("shift", range(3))
def test_a_sample_may_end_inside_a_character(tmp_path, monkeypatch, shift):
    monkeypatch.setattr("birnn.text.files._SAMPLE_BYTES", 4096)
    text = "a" * shift + "ⲁ" * 5000
    (tmp_path / "long.txt").write_text(text, "utf-8")
    assert read_text(tmp_path / "long.txt") == text


@pytest.mark.parametrize(
    ("data", "cause"), [(b"%PDF-1.7\nabc", "a PDF"), (b"\x7fELF\0\0\x81\x8d", "not text")]
)
def test_binary_files_are_named(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "file")


def test_folders_give_each_visible_file_once(tmp_path):
    for name in ("b.txt", "deep/a.txt", ".git/config", ".DS_Store"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    found = list_files([tmp_path, tmp_path / "b.txt"])
    assert found == [tmp_path / "b.txt", tmp_path / "deep/a.txt"]
