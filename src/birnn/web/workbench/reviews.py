"""What the model makes of some of a passage's restorations."""

from typing import Any

from pydantic import BaseModel

from birnn.documents import Notation
from birnn.fill import Filler
from birnn.web.workbench.excerpts import around, restorations_excerpt
from birnn.web.workbench.readings import Job


class ReviewRequest(BaseModel, extra="forbid"):
    notation: Notation
    jobs: list[Job]

    def answer(self, filler: Filler) -> list[list[dict[str, Any]]]:
        """For each restoration of each job. One with no letter to judge has no rank."""
        wanted = [job.places(len(job.passage.restorations)) for job in self.jobs]
        passages = [
            restorations_excerpt(job.passage, around(places, len(job.passage.restorations)))
            for job, places in zip(self.jobs, wanted, strict=True)
        ]
        found = {
            (id(review.passage), review.start): review.to_dict() | {"text": None}
            for review in filler.review_passages(passages, self.notation)
        }
        return [
            [
                found.get((id(passage), job.passage.restorations[number].start), {"rank": None})
                for number in places
            ]
            for job, passage, places in zip(self.jobs, passages, wanted, strict=True)
        ]
