"""The commands on editions, with a model of made-up epitaphs."""

import json
from pathlib import Path

import pytest

from birnn.documents import open_document
from birnn.fill import train

STONES = [
    f"D(is) M(anibus) / vi[xit] ann(os) {'X' * (n % 7 + 1)}{'I' * (n % 4)} / v(otum) s(olvit)"
    for n in range(99)
]
TABLE = "id\tplace\ttext\r\n" + "".join(f"S{n}\t[..]\t{s}\r\n" for n, s in enumerate(STONES))
GAP = '<gap reason="lost" quantity="3" unit="character"/>'


def tei(text, language="la"):
    return f"<TEI><div type='edition' xml:lang='{language}'>{text}</div></TEI>"


@pytest.fixture(scope="module")
def stones(tmp_path_factory):
    path = tmp_path_factory.mktemp("stones") / "stones.tsv"
    path.write_bytes(TABLE.encode())
    return path


@pytest.fixture(scope="module")
def latin(stones):
    train(stones, stones.parent / "model", steps=40)
    return "-m", stones.parent / "model"


def test_a_table_is_trained_on_with_no_flag(birnn, stones):
    status, output, messages = birnn("train", stones, "-o", "m", "--steps", "40")
    assert (status, output) == (0, "")
    assert "Reading as --notation leiden" in messages
    assert "held out:" in messages
    generate = "generate", "vixit a", "-m", "m", "--length", "2", "--temperature", "0"
    assert birnn(*generate)[1] == "vixit ann\n"


def test_training_starts_from_a_model_and_reads_one_language(birnn, latin):
    Path("mixed").mkdir()
    Path("mixed/a.xml").write_text(tei("hic situs est " * 9))
    Path("mixed/b.xml").write_bytes(tei("χαῖρε " * 9, "grc").encode())
    options = "--language", "la", "--from", latin[1], "--steps", "2"
    assert birnn("train", "mixed", "-o", "m", *options)[0] == 0
    script = Path("m/model.json").read_text(encoding="utf-8")
    characters = json.loads(script)["script"]["characters"]
    assert {"X", "h"} <= set(characters)
    assert "χ" not in characters


def test_a_table_is_filled_with_no_flag(birnn, latin):
    table = 'id\tplace\ttext\r\n1\t[..]\tD(is) M(anibus) / vi[...] ann(os) X\r\n2\t"a"\t\r\n'
    Path("in.tsv").write_bytes(table.encode())
    assert birnn("fill", "-i", "in.tsv", "-o", "out.tsv", *latin)[0] == 0
    assert Path("out.tsv").read_bytes().decode() == table.replace("...", "⁅xit⁆")


def test_a_folder_in_gives_a_folder_out(birnn, latin):
    files = {
        "a.xml": tei(f"vi{GAP} <expan>ann<ex>os</ex></expan> X"),
        "deep/b.xml": tei(f"χαῖ{GAP}", "grc"),
        "broken.xml": "<TEI>\n<div></TEI>",
        "schema.rng": "<grammar/>",
    }
    Path("in/deep").mkdir(parents=True)
    for name, content in files.items():
        Path("in", name).write_bytes(content.encode())
    status, _, messages = birnn("fill", "-i", "in", "-o", "out", "--language", "la", *latin)
    assert status == 1
    assert "broken.xml, line 2" in messages
    assert "Filled 1 gap." in messages
    assert sorted(path.name for path in Path("out").rglob("*.*")) == ["a.xml", "b.xml"]
    assert "?>xit</supplied>" in Path("out/a.xml").read_text()
    for name in ("a.xml", "deep/b.xml"):
        assert (
            b"".join(open_document(Path("out", name)).without_proposals()) == files[name].encode()
        )

    for arguments, cause in [
        (["-o", "out"], "exists"),
        (["-o", "in/out"], "inside"),
        ([], "--output"),
        (["-o", "new", "--language", "he"], "no text in the language 'he'"),
    ]:
        status, _, messages = birnn("fill", "-i", "in", *arguments, *latin)
        assert status == 1
        assert cause in messages.splitlines()[-1]


def test_an_unread_mark_is_named_with_its_line(birnn, latin):
    _, output, messages = birnn("fill", "vi[...]\nann[3]", "--notation", "leiden", "--json", *latin)
    assert "line 2: cannot read the mark '3'" in messages
    assert ["problems" in json.loads(line) for line in output.splitlines()] == [False, True]


def test_a_reading_that_does_not_fit_is_marked_and_last(birnn, latin):
    output = birnn("fill", "vixit an[.1] XX", "--candidates", "nix,n", *latin)[1]
    rows = [(row.split()[0], "does not fit" in row) for row in output.splitlines()[-2:]]
    assert rows == [("n", False), ("nix", True)]


def test_parallels_are_listed_with_their_ids(birnn, latin, stones):
    Path("more.txt").write_text("hic situs est")
    rows = birnn("fill", "--corpus", "more.txt", stones, "vixit a[..](os) XX", *latin)[
        1
    ].splitlines()
    assert rows[1].split()[0] == "nn"
    assert rows[2].lstrip().startswith("S")
    assert "a«nn" in rows[2]


def test_review_puts_the_most_doubtful_first(birnn, latin):
    text = "D(is) M(anibus) / vi[xit] ann(os) X\nD(is) M(anibus) / vi[tis] ann(os) X"
    status, output, messages = birnn("review", text, "--json", *latin)
    wrong, right = map(json.loads, output.splitlines())
    assert (status, messages) == (0, "Reviewed 2 restorations; the model ranks 1 first.\n")
    assert (wrong["reading"], wrong["rivals"][0]["text"], right["rank"]) == ("tis", "xit", 1)
    rows = birnn("review", text, *latin)[1].splitlines()
    assert [row.split()[0] for row in rows if "the editor's" in row] == ["tis", "xit"]


def test_evaluate_cuts_gaps_or_hides_restorations(birnn, latin, stones):
    cut = "evaluate", stones, "--gaps", "10", *latin
    assert json.loads(birnn(*cut, "--json")[1])["by_length"]["1"]["top_5"] == 1
    assert birnn(*cut)[1].splitlines()[-1].split()[:2] == ["all", "50"]
    hidden = "evaluate", stones, "--restorations", "--json", *latin
    scores = json.loads(birnn(*hidden)[1])
    assert (scores["gaps"], scores["top_1"], list(scores["by_length"])) == (99, 1, ["3"])
    assert list(json.loads(birnn(*hidden, "--no-lengths")[1])["by_length"]) == ["unknown"]
