"""`birnn tagger`, as typed."""

import json
import re
import shutil
import sys

import pytest


def test_train_tag_and_evaluate_a_chosen_column(run, data, tmp_path):
    path = data / "test.conllu"
    status, out, err = run("train", path, "-o", tmp_path, "--column", "XPOS", "--steps", 1)
    assert (status, out) == (0, "")
    assert "too few to hold any out" in err

    _, out, _ = run("tag", path, "-m", tmp_path)
    before, after = (
        [line.split("\t") for line in text.splitlines() if "\t" in line]
        for text in (path.read_text(encoding="utf-8"), out)
    )
    assert [row[:4] + row[5:] for row in after] == [row[:4] + row[5:] for row in before]
    right = sum(old == new for old, new in zip(before, after, strict=True))
    scores = json.loads(run("evaluate", path, "-m", tmp_path, "--json")[1])
    assert (scores["accuracy"], scores["f1"]) == (right / len(before), None)
    assert right < len(before)


def test_span_scores_by_label(run, names, data):
    arguments = (
        "evaluate",
        data / "test.conll",
        "-m",
        data / "names",
        "--train",
        data / "train.conll",
    )
    scores, table = json.loads(run(*arguments, "--json")[1]), run(*arguments)[1]
    assert scores["f1"] == names.evaluate(data / "test.conll").f1
    assert re.search(f"unseen +{scores['unseen_accuracy']:.2%} +{scores['unseen_words']}\n", table)
    for kind, own in {**scores["labels"], "all": scores}.items():
        shares = " +".join(f"{own[name]:.2%}" for name in ("precision", "recall", "f1"))
        assert re.search(f"{kind} +{shares} +{own['spans']}\n", table)


def test_plain_text_from_standard_input(run, speech, data, tmp_path, monkeypatch):
    (tmp_path / "typed").write_text("the run run\n")
    with (tmp_path / "typed").open() as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        assert run("tag", "-m", data / "speech") == (0, "the\tDET\nrun\tNOUN\nrun\tVERB\n\n", "")


def test_file_is_replaced_whole_or_not_at_all(run, speech, data, tmp_path):
    path = tmp_path / "words.conll"
    for text, status, after in [("the\nrun\n", 0, "the\tDET\nrun\tNOUN\n"), ("a\nb\nc d\n", 1, "")]:
        path.write_text(text)
        assert run("tag", path, "-m", data / "speech", "-o", path)[:2] == (status, "")
        assert path.read_text() == (after or text)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train missing.conll -o new", "missing.conll: No such file"),
        ("train test.conll -o speech", "already holds a model"),
        ("train test.conll -o new --minutes 0", "above zero"),
        ("train test.conll -o new --seed -1", "--seed must be"),
        ("train test.conll -o new --dev test.conllu", "none of the labels"),
        ("train test.conllu -o new --dev test.conll --column XPOS", "none of the labels"),
        ("tag test.conll -m speech -o train.conll", "train.conll exists"),
        ("tag test.conll -m speech --encoding klingon", "--encoding takes"),
        ("tag test.conll -m new", "new does not exist"),
        ("tag test.conll -m speech --format xml", "--format must be"),
        ("tag test.conllu -m names", "choose --column"),
        ("evaluate test.conll -m speech --column 3", "none of the model's labels"),
    ],
)
def test_bad_input_gets_one_line(run, speech, names, data, monkeypatch, command, cause):
    monkeypatch.chdir(data)
    status, out, err = run(*command.split())
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert not (data / "new").exists()


def test_damaged_model_is_named(run, speech, data, tmp_path):
    description = shutil.copytree(data / "speech", tmp_path / "copy") / "model.json"
    description.write_bytes(description.read_bytes().replace(b'"DET",', b""))
    status, _, err = run("tag", data / "test.conll", "-m", tmp_path / "copy")
    assert status == 1
    assert "copy is damaged" in err
