"""The routes. Work runs on worker threads, so a slow request holds up no other."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import PurePath

from fastapi import FastAPI, Request, Response
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Route

from birnn.correct import Corrector
from birnn.fill import Filler
from birnn.web.identity import Identity
from birnn.web.queries import MAX_BYTES, CorrectQuery, FillQuery, ReviewQuery, Watch
from birnn.web.responses import HEADERS, as_json, json_app
from birnn.web.stopping import while_wanted
from birnn.web.workbench import create_workbench

# Windows can have other types for these in its registry, and a browser then runs no script.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def create_app(
    filler: Filler,
    identity: Identity | None = None,
    is_stopping: Callable[[], bool] = lambda: False,
) -> FastAPI:
    """An ASGI application that answers only requests addressed to this machine."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    for file in (files(__package__) / "page").iterdir():
        if media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix):
            path = "/" if file.name == "index.html" else f"/{file.name}"
            app.routes.append(Route(path, Response(file.read_bytes(), 200, HEADERS, media_type)))
    corrector = Corrector(filler.model)
    app.mount("/page", create_workbench(filler, corrector, identity or Identity()))
    app.mount("", _create_api(filler, corrector, is_stopping))
    return app


def _create_api(filler: Filler, corrector: Corrector, is_stopping: Callable[[], bool]) -> FastAPI:
    api = json_app(MAX_BYTES)

    def watch(request: Request) -> Watch:
        return partial(while_wanted, request=request, is_stopping=is_stopping)

    @api.post("/fill")
    def fill(query: FillQuery, request: Request) -> Response:
        """Answer in the shape of `birnn fill --json`."""
        return as_json(query.answer(filler, watch(request)))

    @api.post("/review")
    def review(query: ReviewQuery, request: Request) -> Response:
        """The text's restorations as `birnn review --json` has them, the most doubtful first."""
        return as_json(query.answer(filler, watch(request)))

    @api.post("/correct")
    def correct(query: CorrectQuery, request: Request) -> Response:
        """Answer in the shape of `birnn correct --json`."""
        return as_json(query.answer(corrector, watch(request)))

    return api
