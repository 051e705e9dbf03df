"""The commands as a shell runs them, with the bundled model."""

import json
import re
import subprocess
import sys

import pytest

DOOR = "She opened the ____ and went in."
FILLED = "She opened the door and went in."


def test_help_loads_neither_torch_nor_numba():
    command = [sys.executable, "-X", "importtime", "-m", "birnn", "fill", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"torch", "numba"})


def test_a_pipe_is_filled():
    command = [sys.executable, "-m", "birnn", "fill"]
    done = subprocess.run(command, input=DOOR, capture_output=True, text=True, check=True)
    assert done.stdout == FILLED


def test_a_text_gets_a_table(birnn):
    status, output, messages = birnn("fill", DOOR, "--top-k", "3")
    filled, *rows = output.splitlines()
    assert (status, filled, messages) == (0, FILLED, "Filled 1 gap.\n")
    assert len(rows) == 3
    assert rows[0].split()[0] == "door"


def test_json_has_one_shape_for_every_line(birnn):
    lines = ["no gap", "", "𐌰 cafe\u0301. " + DOOR, "____ is ____"]
    results = list(map(json.loads, birnn("fill", "\n".join(lines), "--json")[1].splitlines()))
    assert [result["text"] for result in results] == lines
    assert [len(result["gaps"]) for result in results] == [0, 0, 1, 2]
    assert {tuple(result) for result in results} == {("id", "text", "filled", "gaps")}
    [gap] = results[2]["gaps"]
    assert lines[2][gap["start"] : gap["end"]] == "____"
    assert list(gap["candidates"][0]) == ["text", "score"]
    assert gap["candidates"][0]["text"] == "door"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_changes_only_in_its_gaps(birnn, tmp_path, encoding):
    text = f"“Café”  __init__\t[...]\r\n\r\n__________\r\n  {DOOR} \r\nthe end"
    (tmp_path / "in.txt").write_bytes(text.encode(encoding))
    status, _, messages = birnn("fill", "-i", "in.txt", "-o", "out.txt")
    assert (tmp_path / "out.txt").read_bytes().decode() == text.replace(DOOR, FILLED)
    assert status == 0
    assert "--notation leiden" in messages


def test_paragraphs_are_read_across_their_breaks(birnn):
    wrapped = "She opened the\n____\nand went in.\n\nNext.\n"
    output = birnn("fill", wrapped, "--paragraphs", "--format", "text")[1]
    assert output == wrapped.replace("____", "door")


def test_own_candidates_are_ranked(birnn):
    [gap] = json.loads(birnn("fill", DOOR, "--candidates", "elephant, gate", "--json")[1])["gaps"]
    assert [candidate["text"] for candidate in gap["candidates"]] == ["gate", "elephant"]


def test_a_text_with_no_blank_passes_through_with_a_hint(birnn):
    status, output, messages = birnn("fill", "a d##r")
    assert (status, output) == (0, "a d##r\n")
    assert "--gap-char '#'" in messages


def test_a_foreign_line_is_left_and_reported(birnn):
    status, output, messages = birnn("fill", f"{DOOR}\nКошка ____ дома.", "--format", "text")
    assert (status, output) == (0, f"{FILLED}\nКошка ____ дома.\n")
    assert messages.startswith("line 2: most of the text is outside")


def test_control_characters_do_not_reach_a_terminal(birnn, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert birnn("fill", f"\x1b[2J {DOOR}")[1].startswith("\\x1b[2J She")


def test_candidates_can_be_for_one_gap(birnn):
    text = "She opened the ____ and went in. He took off his ____."
    first, second = json.loads(
        birnn("fill", text, "--candidates", "hat", "--gap", "2", "--json")[1]
    )["gaps"]
    assert [len(first["candidates"]), len(second["candidates"])] == [5, 1]


def test_a_bank_is_shared_among_lines(birnn):
    text = f"He took off his ____ and sat down.\n{DOOR}"
    output = birnn("fill", text, "--bank", "door, hat, swim", "--format", "text")[1]
    assert output == f"He took off his hat and sat down.\n{FILLED}\n"


def test_a_blank_stays_open_below_a_minimum_score(birnn):
    status, output, messages = birnn("fill", DOOR, "--min-score", "0.999")
    assert (status, output.splitlines()[0]) == (0, DOOR)
    assert "left open" in output
    assert messages == "Filled 0 gaps; left 1 open, below --min-score.\n"


@pytest.mark.parametrize("between", ["\n", " "], ids=["in many lines", "in one"])
def test_long_work_tells_the_time_left(birnn, monkeypatch, between):
    monkeypatch.setattr("birnn.cli.progress._SECONDS_A_LINE", 0)
    monkeypatch.setattr("birnn.language.search._SITES_A_BATCH", 1)
    *progress, summary = birnn("fill", between.join([DOOR] * 4))[2].splitlines()
    done = [int(re.fullmatch(r"(\d) of 4 gaps, \d:\d\d:\d\d left", line)[1]) for line in progress]
    assert done == sorted(done)
    assert {1, 2, 3} <= set(done)
    assert summary == "Filled 4 gaps."


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "missing.txt", "-o", "m"], "missing.txt does not exist"),
        (["train", "empty.txt", "-o", "m"], "holds no text"),
        (["train", "scan.pdf", "-o", "m"], "is a PDF"),
        (["train", "notes.txt", "-o", "notes.txt"], "is a file"),
        (["train", "notes.txt", "-o", "damaged"], "move it away"),
        (["train", "notes.txt", "-o", "m", "--resume"], "no unfinished training"),
        (["train", "notes.txt", "-o", "m", "--minutes", "-1"], "above zero"),
        (["train", "notes.txt", "-o", "m", "--dev", "notes.txt"], "holds no text"),
        (["fill", DOOR, "-m", "damaged"], "is damaged"),
        (["fill", DOOR, "-m", "missing"], "does not exist"),
        (["fill", DOOR, "--gap-char", "ab"], "one visible character"),
        (["fill", "Кошка ____ дома."], "outside the model's alphabet"),
        (["fill", "notes.txt"], "--input notes.txt"),
        (["fill", "-i", "missing.txt", "-o", "out.txt"], "missing.txt"),
        (["fill", "-i", "notes.txt", "-o", "notes.txt"], "exists"),
        (["fill", "-i", "damaged", "-o", "out"], "holds no text"),
        (["fill", DOOR, "--gap", "1"], "needs --candidates"),
        (["fill", DOOR, "--input-format", "docx"], "unknown format"),
        (["fill", DOOR, "--corpus", "missing"], "does not exist"),
        (["review", "notes.txt"], "--input notes.txt"),
        (["review", "Кошка [сидит] дома."], "can read none"),
        (["evaluate", "notes.txt", "--restorations"], "no restorations"),
        (["evaluate", "notes.txt", "--no-lengths"], "needs --restorations"),
        (["evaluate", "empty.txt"], "holds no text"),
        (["generate", "The", "--length", "-1"], "length"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(birnn, tmp_path, arguments, cause):
    (tmp_path / "damaged").mkdir()
    contents = {"empty.txt": "", "scan.pdf": "%PDF-1", "notes.txt": DOOR, "damaged/model.json": "{"}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    status, output, messages = birnn(*arguments)
    assert (status, output) == (1, "")
    [line] = [line for line in messages.splitlines() if not line.startswith(("Read ", "Skip"))]
    assert line.startswith("error: ")
    assert cause in line
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert {path.relative_to(tmp_path).as_posix(): path.read_text() for path in files} == contents
