import pytest
import typer.core

from birnn.cli.console import printable
from birnn.cli.tables import review_table
from birnn.documents import Notation
from birnn.fill import Candidate, Review


@pytest.mark.parametrize("control", "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2028")
def test_controls_that_reorder_a_line_are_spelled_out(control):
    assert printable(f"a{control}b") == f"a\\u{ord(control):04x}b"


@pytest.mark.parametrize("text", ["שלום\u200f (1)\u200e", "می\u200cخواند\u061c", "ക്\u200dഷ"])
def test_marks_that_ordinary_text_needs_stay(text):
    assert printable(text) == text


def test_a_score_is_never_rounded_to_all_or_nothing():
    rivals = [Candidate("a", 0.123), Candidate("e", 2e-8)]
    review = Review(Notation("leiden").read("fec[i]t"), 4, 5, "i", 0.99999, 1, rivals)
    rows = review_table(review).splitlines()[1:]
    assert [row.split()[1] for row in rows] == [">99.9%", "12.3%", "<0.1%"]


def test_windows_gets_its_arguments_as_typed(run_birnn, monkeypatch):
    main, asked = typer.core._main, []

    def noting(*arguments, **options):
        asked.append(options["windows_expand_args"])
        return main(*arguments, **options)

    monkeypatch.setattr(typer.core, "_main", noting)
    run_birnn("--help")
    assert asked == [False]
