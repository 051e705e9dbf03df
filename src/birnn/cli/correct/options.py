"""What `birnn correct` and `birnn evaluate --ocr` are told, and the corrector that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from birnn.cli.console import say
from birnn.cli.options import importing
from birnn.errors import InputError

if TYPE_CHECKING:
    from birnn.correct import Corrector
    from birnn.documents import Options

Examples = Annotated[
    tuple[Path, Path] | None,
    Option(metavar="READ TRUE", help="Learn from text as it was read and its corrected copy."),
]
ProfilePath = Annotated[
    Path | None, Option("--profile", metavar="FILE", help="Use a saved profile, and learn nothing.")
]
MinScore = Annotated[
    float | None, Option(metavar="S", help="Make only changes at least this likely. Default: 0.4.")
]


@dataclass(frozen=True)
class Request:
    model: Path | None
    examples: tuple[Path, ...]
    profile: Path | None
    min_score: float
    options: "Options"

    @classmethod
    def of(cls, context: Context) -> "Request":
        given = context.params
        if given["examples"] and given["profile"]:
            raise InputError("give --examples or --profile, not both")
        with importing():
            from birnn.correct.corrector import MIN_SCORE, check_min_score
            from birnn.correct.files import AS_READ
        min_score = MIN_SCORE if given["min_score"] is None else given["min_score"]
        check_min_score(min_score)
        model, profile = (
            Path(given[name]) if given[name] else None for name in ("model", "profile")
        )
        options = replace(
            AS_READ,
            column=given["column"],
            encoding=given["encoding"],
            format=given["input_format"],
        )
        return cls(model, tuple(map(Path, given["examples"] or ())), profile, min_score, options)

    def corrector(self, sample: Sequence[str], *, continuous: bool) -> "Corrector":
        from birnn.correct import Corrector
        from birnn.correct.files import read_pairs

        # Examples are often plain text, whatever is being corrected.
        options = replace(self.options, format=None)
        pairs = read_pairs(self.examples[0], self.examples[1], options) if self.examples else []
        corrector = Corrector.from_pretrained(self.model, profile=self.profile)
        if not corrector.model.finished:
            say(f"{self.model} is not fully trained; `birnn train --resume` ends it")
        if not corrector.can_read("\n".join(sample)):
            say("Most of the text is not in the model's language, and is left alone; see --model")
        if self.profile:
            return corrector
        return corrector.learn(sample, examples=pairs, continuous=continuous)
