import json
import os

import pytest
from distributed import LocalCluster

from birnn import Corrector
from birnn.cli.correct.diff import diff
from birnn.correct import Change, Correction
from birnn.language import Model

LINE, MENDED = "She opened tbe door.", "She opened the door."
ALTO = """<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page ID="p"><PrintSpace>
<TextBlock ID="b"><TextLine>{}</TextLine></TextBlock></PrintSpace></Page></Layout></alto>
"""


def alto(line):
    words = (f'<String HPOS="{n}0" CONTENT="{word}"/>' for n, word in enumerate(line.split()))
    return ALTO.format("<SP/>".join(words))


FORMATS = {
    "page.txt": "Chapter I\r\n\r\n{}\r\n".format,
    "rows.csv": 'id,text,note\n1,"{}",tbe\n'.format,
    "page.xml": alto,
}


@pytest.fixture(autouse=True)
def _here(english, monkeypatch, tmp_path):
    """In an empty folder, with the bundled model opened only once."""
    load = Model.load
    monkeypatch.setattr(Model, "load", lambda path: load(path) if path else english.model)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "in/1876").mkdir(parents=True)
    for name, write in FORMATS.items():
        (tmp_path / "in/1876" / name).write_bytes(write(LINE).encode())
    return tmp_path / "in"


def assert_mended(folder):
    for name, write in FORMATS.items():
        assert (folder / "1876" / name).read_bytes().decode() == write(MENDED)


def test_a_text_is_printed_corrected_or_as_a_diff_or_json(run_birnn):
    assert run_birnn("correct", LINE) == (0, MENDED + "\n", "Made 1 change in 20 characters.\n")
    assert run_birnn("correct", LINE, "--format", "diff")[1].startswith(
        "She opened [-tbe-]{+the+}("
    )
    record = json.loads(run_birnn("correct", LINE, "--json")[1])
    [change] = record["changes"]
    assert (record["text"], record["corrected"]) == (LINE, MENDED)
    assert change == {"start": 12, "end": 13, "text": "h", "score": pytest.approx(0.95, abs=0.05)}


def test_a_diff_shows_whole_words_in_colour_and_no_control_character():
    changes = [Change(5, 6, "h", 0.9), Change(7, 8, "r", 0.6), Change(14, 14, " ", 0.999)]
    shown = diff(Correction("\x1b[2 tbeie  andso", changes), "", coloured=True)
    assert shown.plain == "\\x1b[2 tbeiethere(60%)  andsoand so(99%)"
    assert [shown.plain[s.start : s.end] for s in shown.spans if s.style == "green"] == [
        "there",
        "and so",
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_keeps_all_but_its_faults(run_birnn, archive, tmp_path, name):
    assert run_birnn("correct", "-i", archive / "1876" / name, "-o", name)[0] == 0
    assert (tmp_path / name).read_bytes().decode() == FORMATS[name](MENDED)
    assert "exists" in run_birnn("correct", LINE, "-o", name)[2]


def test_a_profile_is_shown_saved_and_used_again(run_birnn, tmp_path, story):
    (tmp_path / "read").write_text(story.replace("w", "%"))
    (tmp_path / "true").write_text(story)
    learning = "--examples", "read", "true", "--save-profile", "saved", "--show-profile"
    assert run_birnn("correct", "-i", "read", *learning)[2].split("\n")[1].split()[:2] == ["w", "%"]
    assert run_birnn("correct", "Open the %indo%.", "--profile", "saved")[1] == "Open the window.\n"
    assert Corrector.from_pretrained(profile="saved").profile.commonest(1)[0].share > 0.9


def test_evaluate_gives_error_rates_before_and_after(run_birnn, tmp_path):
    (tmp_path / "read").write_text(LINE)
    (tmp_path / "true").write_text(MENDED)
    assert run_birnn("evaluate", "true", "--ocr", "read")[1].split("\n")[1:3] == [
        "characters   5.00%  0.00%   100.0%",
        "words       25.00%  0.00%   100.0%",
    ]
    assert (
        json.loads(run_birnn("evaluate", "true", "--ocr", "read", "--json")[1])["changes_right"]
        == 1
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([LINE, "-i", "one"], "not both"),
        (["one"], "--input one"),
        (["-i", "."], "--output FOLDER"),
        (["-i", ".", "-o", "inner"], "inside the other"),
        ([LINE, "--min-score", "2"], "0 to 1"),
        ([LINE, "--profile", "one"], "no profile"),
        ([LINE, "--examples", "one", "two"], "1 passages and two has 2"),
        ([LINE, "--examples", "one", "other"], "unlike"),
    ],
)
def test_bad_input_gets_one_line(run_birnn, tmp_path, arguments, cause):
    for name, text in {"one": LINE, "two": "a\nb", "other": "Nothing of the kind"}.items():
        (tmp_path / name).write_text(text)
    status, output, message = run_birnn("correct", *arguments)
    assert (status, output, message.count("\n")) == (1, "", 1)
    assert cause in message


def test_an_archive_goes_on_past_a_bad_file_and_restarts_where_it_stopped(
    run_birnn, archive, tmp_path
):
    command, out = ("correct", "-i", "in", "-o", "out", "--jobs", 1), tmp_path / "out"
    (archive / "0.xml").write_text("<alto><Layout>")
    (archive / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(50))
    status, _, message = run_birnn(*command)
    assert (status, message.splitlines()[-1]) == (1, "Of 5 files: 3 corrected, 1 no text, 1 failed")
    assert "0.xml" in message
    assert_mended(out)

    (archive / "0.xml").unlink()
    (out / "1876/rows.csv").unlink()
    status, _, message = run_birnn(*command)
    assert (status, message.splitlines()[-1]) == (
        0,
        "Of 4 files: 1 corrected, 2 finished before, 1 no text",
    )
    assert_mended(out)

    os.utime(out / "1876/page.txt", (0, 0))
    assert "page.txt has changed since" in run_birnn(*command)[2]
    assert "other input or options" in run_birnn(*command, "--min-score", 0.9)[2]


def test_a_folder_of_other_files_is_not_taken_for_finished_work(run_birnn, archive, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/page.txt").write_text("mine")
    assert "holds other files" in run_birnn("correct", "-i", "in", "-o", "out")[2]


def test_an_archive_runs_in_several_processes(run_birnn, archive, tmp_path):
    assert run_birnn("correct", "-i", "in", "-o", "out", "--jobs", 2, "--json")[0] == 0
    assert json.loads((tmp_path / "out/1876/rows.csv.jsonl").read_text())["corrected"] == MENDED


def test_an_archive_runs_on_a_dask_cluster(run_birnn, archive, tmp_path):
    with LocalCluster(n_workers=2, processes=False, dashboard_address=None) as cluster:
        assert (
            run_birnn("correct", "-i", "in", "-o", "out", "--dask", cluster.scheduler_address)[0]
            == 0
        )
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 0
    assert_mended(tmp_path / "out")
