"""What an editor adds to the letters on the stone: notes, variants, numbers and expansions."""

import re

from birnn.documents.canvas import GAP, SKIP, Canvas, Meaning, exactly
from birnn.documents.leiden.rules import DIGITS, NEWLINE, SPACE, Rule, rule
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LOST, is_letter, is_on_stone

_GREEK = "\u0370-\u03ff\u1f00-\u1fff"
_DEEPEST_CHOICE = 8
_CHOICE = re.compile(r"<:((?:(?!<:|:>).)*+):>", re.DOTALL)
_KIND_OF_CHOICE = re.compile(r"\|{1,2}(reg|corr|alt|subst|ed)\|{1,2}")
_VACAT = (
    rf"(?<!\w[\[\])/])\bvac(?:\.|(?:at)?(?![\[\](/]?\w))(?:{SPACE}?(?:ca?\.{SPACE}?)?(?:\d+(?:-\d+)?|\?)"
    rf"(?:{SPACE}?(?:lines?|lin)\b)?)?"
)
_NOTE = re.compile(r"[\d.:=]|^(?:(?:sic|scil|sc|i e|vel|hand) |sic$)")
_PLAIN_EXPANSION = re.compile(r"\((?!sic\)|vestig\))([a-z]++)\)")
_LOSS_IN_WORDS = re.compile("Traces|vestig|x x| \u0323|ˉ")
_NOT_LETTERS = re.compile(rf"[-–—?!/|@\[\]⟦⟧<>{SKIP}{EXPANSION_START}{EXPANSION_END}]")
_NOT_BRACKETS = re.compile(r"[^\[\]]")
_LOSS = re.compile(r"[-–—.\s\d?]*[-–—.][-–—.\s\d?]*")


def _brackets(text: str) -> str:
    """Those of an aside that open or close a loss beyond it."""
    return _NOT_BRACKETS.sub("", text).replace("[]", "") if "[" in text or "]" in text else ""


def _without_text(mark: re.Match[str], _: Canvas) -> Meaning:
    return _brackets(mark[0])


def _inner(mark: re.Match[str], _: Canvas) -> Meaning:
    return SKIP * (mark.start(1) - mark.start()) + mark[1]


def _choices(mark: re.Match[str], _: Canvas) -> Meaning:
    text = mark[0]
    for _depth in range(_DEEPEST_CHOICE):
        text = _CHOICE.sub(_chosen, text)
    return text


def _chosen(choice: re.Match[str]) -> str:
    """The scribe's own spelling, but otherwise the reading that the editor prefers."""
    kind = _KIND_OF_CHOICE.search(choice[0])
    if kind is None:
        return choice[0]
    start, end = (kind.end(), len(choice[0]) - 2) if kind[1] == "reg" else (2, kind.start())
    reading = choice[0][start:end].partition("=")[0]  # what follows names an authority
    return (SKIP * start + reading).ljust(len(choice[0]), SKIP)


def _plain_expansions(canvas: Canvas) -> None:
    """Most marks are these, so they are painted with no call for each."""
    pieces = _PLAIN_EXPANSION.split(canvas.text.replace("(?)", SKIP * 3).replace("(!)", SKIP * 3))
    words = map(EXPANSION_START.join, zip(pieces[::2], pieces[1::2], strict=False))
    canvas.text = EXPANSION_END.join([*words, pieces[-1]])


def _expansion(mark: re.Match[str], canvas: Canvas) -> Meaning:
    letters = mark[1]
    if GAP not in letters and _NOTE.search(letters):
        return _brackets(letters)
    return _addition(mark, canvas)


def _addition(mark: re.Match[str], canvas: Canvas) -> Meaning:
    letters = _NOT_LETTERS.sub("", mark[1]).strip()
    if GAP not in letters and not any(map(is_on_stone, letters)):
        return _brackets(mark[1])
    if not all(is_letter(c) or c in " ,'’" for c in letters) or _LOSS_IN_WORDS.search(letters):
        return _inner(mark, canvas)  # its marks are for later rules to read
    return EXPANSION_START + letters + EXPANSION_END + _brackets(mark[1])


def _omission(mark: re.Match[str], canvas: Canvas) -> Meaning:
    return LOST if _LOSS.fullmatch(mark[1]) else _addition(mark, canvas)


ASIDES = (
    # Leiden+: notes, hands, symbols, other languages, numbers, choices, raised letters.
    rule("*", r"/\*(?:(?!/\*|\*/)[\s\S])*+\*/|\*[a-z][\w,?-]{0,40}\*"),
    rule("$", r"\$m\d+"),
    rule("~", r"~\||\|~[a-z-]*"),
    rule("#", r"<#([^#=]*+)(?:=[^#]*+)?#>", _inner),
    rule(":", r"(?s)<:.*", _choices),
    rule("^_", r"\|[\^_]|[\^_]\||(?<!_)_(?=\[)|(?<=\])_(?!_)"),
    rule("¨´^῾᾿`", rf"{SPACE}?(\w\u0323?)\({SPACE}?[¨´^῾᾿`]+\)", _inner),
    # PHI: a letter that cannot be made out, and symbols by number.
    rule("⁷", "#⁷", exactly(1)),
    rule("#", r"(?<![^\s\[\]])#\d+"),
    # EDH: other spellings of the word before, as in `<e=I>go#<e>go#IGO`.
    rule("#", r"#(?<=\S#)(?=[^#]{0,200}[<=])(?:[^\s#]| (?=-)|(?<=-) )*+#[^\s#]*"),
    rule("=", r"<([^<>=]++)=[^<>=]*+>", _inner),
    rule(["<=", "=>", "=.", "=D>"], r"<[SD]=\.[\w.-]*|=D>|<=|=>"),  # the divisions of Leiden+
    rule("{", r"\{[^{}]*\}", _without_text),
    rule(["vac"], _VACAT),
    rule([" vv"], r" vv+(?!\S)"),  # PHI's, a letter for each space
    # Line numbers. In Leiden+, `5.-` carries a word on.
    rule("\r\n", rf"(?<!\s)\s*?{NEWLINE}[ \t]*+\d+[a-z]?\.-[ \t]*"),
    rule("\r\n", r"(?<=[\r\n])[ \t]*+\d+[a-z]?\.?(?:[ \t]+(?!lines?\b)|(?=\[))"),
    rule(
        DIGITS,
        rf"^[ \t{SKIP}]*+\d+[a-z]?(?:\.-?[ \t]|\t|  | (?=[\[{_GREEK}]))|(?<=[/|])\d*[05](?![\d\]])",
    ),
    rule("⁰⁵", r"(?<=[/|])[⁰¹²³⁴-⁹]+"),
    Rule(frozenset("("), _plain_expansions),
    rule("(", rf"\(([^(){EXPANSION_START}]*+)\)", _expansion),
    rule("(", r"\(([^()]*+)\)", _inner),  # Leiden+ brackets the whole word too: `(στρ(ατηγός))`
    rule(["<<"], r"<<([^<>]*+)>>", _inner),  # cut over an erasure
    rule(
        "<⟨\u2329\u3008‹", r"[<⟨\u2329\u3008‹]([^<>⟨⟩\u2329\u232a〈〉‹›]*+)[>⟩\u232a〉›]", _omission
    ),
    rule("´", r"`([^`´]*+)´", _inner),  # added in antiquity
)
