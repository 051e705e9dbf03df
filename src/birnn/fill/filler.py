"""`birnn.Filler`: the user's text in, its gaps' readings out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from birnn.documents import Notation, Options, Passage, open_documents
from birnn.errors import InputError
from birnn.fill.bank import share_out
from birnn.fill.draft import Draft, unfilled
from birnn.fill.edges import partial_readings
from birnn.fill.generation import generate
from birnn.fill.joint import solve
from birnn.fill.options import DEFAULT_TOP_K, Candidates, FillOptions
from birnn.fill.results import Result, Review
from birnn.fill.review import review
from birnn.fill.workers import even_parts, in_order
from birnn.language import Model
from birnn.language.lines import DEFAULT_MAX_LENGTH
from birnn.language.search import Search
from birnn.language.sources.corpus import Library
from birnn.text import StrPath
from birnn.training.progress import Advance, scaled, unheard

_BATCH_CHARACTERS = range(1 << 12, 1 << 14)
_CHARACTERS_A_GAP = 64  # so that a batch of dense damage takes no longer than another


class Filler:
    """Fills the gaps in a text from both sides.

    >>> result = Filler.from_pretrained().fill("She opened the ____ and went in.")
    >>> result.filled
    'She opened the door and went in.'
    """

    def __init__(self, model: Model, library: Library | None = None) -> None:
        self.model, self._library = model, library
        searched = model.with_corpus(library.source) if library else model
        self._search = lru_cache(maxsize=8)(partial(Search, searched))

    @classmethod
    def from_pretrained(
        cls, path: StrPath | None = None, *, corpus: Sequence[StrPath] = ()
    ) -> "Filler":
        """Open a folder that `birnn train` made, or the bundled English model.

        `corpus` are files and folders in which to find parallels.
        """
        filler = cls(Model.load(path))
        if isinstance(corpus, str):
            raise InputError("the corpus must be a list of files and folders")
        passages = (
            p
            for document in open_documents(corpus, Options(restorations=False))
            for p in document.passages()
        )
        return filler.with_corpus(passages) if corpus else filler

    def with_corpus(self, passages: Iterable[Passage]) -> "Filler":
        """A filler that also draws readings from these passages, and lists them as parallels."""
        return Filler(self.model, Library(self.model.script, passages))

    def fill(
        self,
        text: str,
        *,
        top_k: int | None = None,
        gap_char: str | None = None,
        notation: str = "default",
        max_length: int = DEFAULT_MAX_LENGTH,
        min_score: float | None = None,
        candidates: Candidates | None = None,
        bank: Sequence[str] | None = None,
    ) -> Result:
        """Fill one text, or raise InputError with the reason why it cannot be filled.

        `candidates` are your own readings, which are ranked in place of the model's: a list for
        every gap, or lists by gap number, counting from 0. Each word of a `bank` is used once.
        """
        [result] = self.fill_many(
            [text],
            Notation(notation, gap_char),
            top_k=top_k,
            max_length=max_length,
            min_score=min_score,
            candidates=candidates,
            bank=bank,
        )
        if result.problem:
            raise InputError(result.problem)
        return result

    def fill_many(
        self,
        texts: Iterable[str],
        notation: Notation | None = None,
        *,
        streaming: bool = False,
        **options: Any,
    ) -> Iterator[Result]:
        """Yield a result for each text. One that cannot be filled has a `problem`.

        `options` are those of `FillOptions`.
        """
        notation = notation or Notation()
        passages = map(notation.read, texts)
        return self.fill_passages(passages, notation, FillOptions(**options), streaming=streaming)

    def fill_passages(
        self,
        passages: Iterable[Passage],
        notation: Notation,
        options: FillOptions,
        *,
        streaming: bool = False,
        advance: Advance = unheard,
    ) -> Iterator[Result]:
        """Passages are read ahead in batches, unless `streaming` asks for each answer at once.

        `advance` is told how many more gaps' work is done, in fractions and from any thread.
        """
        fill = partial(self._fill, notation=notation, options=options, advance=advance)
        if options.bank is not None:
            return iter(fill(list(passages)))
        if streaming:
            return (result for passage in passages for result in fill([passage]))
        return in_order(fill, even_parts(passages, _size, _BATCH_CHARACTERS))

    def review(
        self, text: str, *, notation: str = "leiden", top_k: int = DEFAULT_TOP_K
    ) -> list[Review]:
        """The editor's restorations in a text, the most doubtful first."""
        reader = Notation(notation)
        found = self.review_passages([reader.read(text)], reader, top_k=top_k)
        return sorted(found, key=lambda review: review.score)

    def review_passages(
        self,
        passages: Iterable[Passage],
        notation: Notation,
        *,
        top_k: int = DEFAULT_TOP_K,
        advance: Advance = unheard,
    ) -> Iterator[Review]:
        """Each restoration, in the order of the text. `advance` is as in `fill_passages`."""
        search = self._search(notation.markup)
        work = partial(
            review, search, self._library, notation=notation, top_k=top_k, advance=advance
        )
        return in_order(work, even_parts(passages, _size, _BATCH_CHARACTERS))

    def generate(
        self, prefix: str, *, length: int = 200, temperature: float = 0.7, seed: int | None = None
    ) -> str:
        """The prefix and `length` more characters, from the forward direction alone."""
        return prefix + generate(self.model, prefix, length, temperature, seed)

    def _fill(
        self, batch: list[Passage], notation: Notation, options: FillOptions, advance: Advance
    ) -> list[Result]:
        drafts: dict[int, Draft] = {}
        problems: dict[int, str] = {}
        for number, passage in enumerate(batch):
            try:
                if passage.gaps:
                    drafts[number] = Draft(
                        self.model.script, passage, notation, options, self._library
                    )
            except InputError as error:
                problems[number] = str(error)
        search, questions = self._search(notation.markup), [t.question() for t in drafts.values()]
        advance = scaled(advance, sum(len(passage.gaps) for passage in batch))
        answers = solve(search, questions, options.top_k or DEFAULT_TOP_K, advance)
        if options.bank is not None:
            answers = share_out(list(drafts.values()), answers)
        unguided = [
            {slot: answer for slot, answer in own.items() if slot not in question.choices}
            for question, own in zip(questions, answers, strict=True)
        ]
        partials = partial_readings(search, [question.line for question in questions], unguided)
        results = dict(
            zip(drafts, map(Draft.result, drafts.values(), answers, partials), strict=True)
        )
        return [results.get(n) or unfilled(p, problems.get(n)) for n, p in enumerate(batch)]


def train(corpus: StrPath | Sequence[StrPath], output: StrPath, **options: Any) -> Filler | None:
    """Train on files and folders, save the model in `output` and return a filler with it.

    The options are those of `birnn.language.train.train`, and of the command. Under torchrun,
    processes but the first return None.
    """
    from birnn.language.train import train  # filling needs none of what this loads

    model = train(corpus, output, **options)
    return Filler(model) if model else None


def _size(passage: Passage) -> int:
    places = len(passage.gaps) + len(passage.restorations)
    return max(len(passage.text) + 1, _CHARACTERS_A_GAP * places)
