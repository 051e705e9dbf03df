import pytest

from birnn import InputError
from birnn.documents import Change, Proposal


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("id,text\n7,a ____\n", "t.csv"),
        ("id\ttext\r\n7\ta ____\r\n", "t.tsv"),
        ("id,text\n7,a ____", "no name"),
        ('"ID";" Text "\n"7";"a ____"\n', "t.csv"),
        ("sep=;\nMy stones, 2020;;\n\ntext;id;\n;;\na ____;7;\n\n", "t.csv"),
        ('note,id,text\n"two\n""long"", lines",7,a ____\n', "t.csv"),
        ('note\tid\ttext\n"open\t7\ta ____\n', "t.tsv"),
        ('{"id": 7, "x": {"text": "____"}, "text" : "a ____", "user___name": 1.0}\n\n', "t.jsonl"),
    ],
)
def test_only_the_cell_changes(held, content, name):
    table = held(content, name)
    assert [(p.id, p.text) for p in table.passages] == [("7", "a ____")]
    assert table.filled(Proposal("b")).decode() == content.replace("a ____", "a b")


@pytest.mark.parametrize(
    ("cell", "proposal", "written"),
    [
        ("a____", ",", '"a,"'),
        ('"a ""b"" ____"', '"c"', '"a ""b"" ""c"""'),
        ("____", '"c', '"""c"'),
        ("____(A1)", "=SUM", "'=SUM(A1)"),
        (" ____1", "-", "' -1"),
        ("- ____", "a", "- a"),
    ],
)
def test_a_proposal_adds_no_column_and_no_formula(held, cell, proposal, written):
    table = held(f"text,n\n{cell},1\n", "t.csv")
    assert table.filled(Proposal(proposal)).decode() == f"text,n\n{written},1\n"


def test_json_keeps_its_escapes(held):
    table = held(r'{"text": "\ud83d\ude00\/\u00e9 tbe"}', "t.jsonl")
    assert table.changed([Change(5, 6, 'ä"')]) == rb'{"text": "\ud83d\ude00\/\u00e9 t\u00e4\"e"}'


def test_a_column_by_name_or_number(held):
    assert held("a,b\n1,2\n", "t.csv", column="B").texts == ["2"]
    assert held("id,b\n1,2\n", "t.csv", column="2").texts == ["2"]
    headless = held("a, ____\tb\nc ____\td\n", "t.tsv", column="1")
    assert [(p.id, p.text) for p in headless.passages] == [
        ("t.tsv:1", "a, ____"),
        ("t.tsv:2", "c ____"),
    ]


def test_a_language_column_chooses_rows(held):
    table = held("lang,text\nla,a ____\ngrc,b ____\n", "t.csv", language="grc")
    assert table.filled(Proposal("c")) == b"lang,text\nla,a ____\ngrc,b c\n"


def test_the_notation_is_seen_from_the_column_alone(held):
    assert held("id,text\n1,[- - -]us\n", "t.csv").document.notation.name == "leiden"
    assert held("note,text\n[- - -]us,a\n", "t.csv").document.notation.name == "default"


def test_a_spreadsheets_code_page_becomes_marked_utf8(held):
    table = held("text\ncafé ____\n".encode("cp1252"), "t.csv", encoding="cp1252")
    assert table.filled(Proposal("α")) == "text\ncafé α\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("a,b\n1,2\n", "t.csv", "--column .* 'a', 'b'"),
        ("n,kind,words\n1,text,a\n2,text,b\n", "t.csv", "--column .* 'kind', 'words'"),
        ("id,text\n1,a, b\n", "t.csv", "line 2 has 3 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', "t.csv", "line 3: .*quote"),
        ('{"text": "a"}\n{"text": \n', "t.jsonl", "line 2 is not a JSON object"),
        ('{"text": ["a"]}\n', "t.jsonl", "line 1: 'text' is not a string"),
    ],
)
def test_a_doubtful_table_is_refused(held, content, name, message):
    with pytest.raises(InputError, match=message):
        held(content, name)
