"""The page asks for a few answers at a time, so the work stops when it stops asking."""

from typing import Any

from fastapi import FastAPI, Request, Response

from birnn.correct import Corrector
from birnn.errors import InputError
from birnn.fill import Filler
from birnn.web.identity import Identity
from birnn.web.responses import HEADERS, as_json, json_app
from birnn.web.workbench.corrections import CorrectRequest, learner
from birnn.web.workbench.readings import FillRequest
from birnn.web.workbench.reviews import ReviewRequest
from birnn.web.workbench.sources import Source
from birnn.web.workbench.wording import for_the_page
from birnn.web.workbench.writing import WriteRequest

_MAX_BYTES = 100_000_000  # above the largest file, with all that was decided about it


def create_workbench(filler: Filler, corrector: Corrector, identity: Identity) -> FastAPI:
    app, learn = json_app(_MAX_BYTES), learner(corrector)

    def signed(answers: list[Any]) -> Response:
        return as_json({"model": identity, "answers": answers})

    @app.get("/model")
    async def model() -> Response:
        return as_json(identity)

    @app.post("/open")
    def open_source(source: Source) -> Response:
        return as_json(source.describe())

    @app.post("/fill")
    def fill(request: FillRequest) -> Response:
        return signed(request.answer(filler))

    @app.post("/review")
    def review(request: ReviewRequest) -> Response:
        return signed(request.answer(filler))

    @app.post("/correct")
    def correct(request: CorrectRequest) -> Response:
        return signed(request.answer(learn))

    @app.post("/write")
    def write(request: WriteRequest) -> Response:
        return Response(request.written(), 200, HEADERS, "application/octet-stream")

    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> Response:
        detail = for_the_page(str(error))
        return as_json({"detail": detail, "names_setting": detail != str(error)}, 422)

    return app
