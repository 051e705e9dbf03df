import gzip
import os
import sys

import pytest

from birnn import InputError
from birnn.text import read_text
from birnn.text.files import decode, list_files, open_text

WESTERN = ["It’s a ____ day.", "The ____ barks by the café", "naïve – ____…\nÜber\n", "plain"]
CODE_PAGES = [
    ("Собака лает в ____ за старым домом.\nКошка спит.", "cp1251"),
    ("Děti si hrály na ____ až do večera.\nNevím, kde je můj klíč.", "cp1250"),
    ("Ο σκύλος τρέχει στον ____ του σπιτιού.", "cp1253"),
    ("Der Bär ist müde und schläft in der Höhle.\nDie Tür ist ____.", "mac-roman"),
    ("今天天气很好，我们去____散步。\n他打开门走了进去。", "gb18030"),
]
OTHER_SCRIPTS = ["é", "ⲁ#ⲃ", "□□", "𐌰𐌱 ____", "漢字\ufffd", "שלום ____", "[- - -]ο̣"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    CODE_PAGES
    + [(text, "cp1252") for text in WESTERN]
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
    ("data", "cause"),
    [
        (b"%PDF-1.7\nabc", "a PDF"),
        (b"\x7fELF\0\0\x81\x8d", "not text"),
        (b"{\\rtf1\\ansi abc}", "RTF"),
        (gzip.compress(b"abc", mtime=0), "gzip"),
    ],
)
def test_binary_files_are_named(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "file")


@pytest.mark.parametrize("lines_before", [2, 5000])
def test_a_stray_byte_is_refused_with_its_line(tmp_path, monkeypatch, lines_before):
    monkeypatch.setattr("birnn.text.files._SAMPLE_BYTES", 4096)
    (tmp_path / "file").write_bytes("Zażółć\r\n".encode() * lines_before + b"it\x92s\nend\n")
    with pytest.raises(InputError, match=f"line {lines_before + 1}: a byte is not UTF-8"):
        read_text(tmp_path / "file")


def test_a_stated_encoding_is_obeyed():
    assert decode("да".encode("koi8-r"), "file", encoding="KOI8-R") == "да"
    assert decode("да".encode("utf-8-sig"), "file", encoding="utf8") == "да"


@pytest.mark.parametrize("encoding", ["klingon", "base64", "utf-16"])
def test_a_stated_encoding_that_cannot_be_is_refused(encoding):
    with pytest.raises(InputError, match="--encoding"):
        decode(b"abc", "file", encoding=encoding)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-8-sig", "utf-16"])
def test_a_file_can_be_written_back_as_it_was(tmp_path, caplog, encoding):
    caplog.set_level("INFO")
    (tmp_path / "file").write_bytes(data := CODE_PAGES[0][0].encode(encoding))
    with open_text(tmp_path / "file", keep_line_ends=True) as file:
        assert "".join(file.lines).encode(file.encoding) == data
    assert (f"as {encoding}" in caplog.text) == (not encoding.startswith("utf-8"))


@pytest.mark.skipif(sys.platform == "win32", reason="no pseudo-terminals")
def test_a_terminal_is_read_in_its_own_encoding(monkeypatch):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal, encoding="koi8-r") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        keys.write("да\n".encode("koi8-r"))
        with open_text(None) as file:
            assert next(file.lines) == "да\n"


def test_folders_give_each_visible_file_once(tmp_path):
    for name in ("b.txt", "deep/a.txt", ".git/config", ".DS_Store"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    found = list_files([tmp_path, tmp_path / "b.txt"])
    assert found == [tmp_path / "b.txt", tmp_path / "deep/a.txt"]
    assert list_files([tmp_path / "*.txt"]) == [tmp_path / "b.txt"]
