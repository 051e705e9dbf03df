"""The routes. Filling runs on worker threads, so a slow request holds up no other."""

import json
from importlib.resources import files
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from birnn.errors import InputError
from birnn.fill import Filler
from birnn.text.files import decode
from birnn.web.answers import as_one, in_pieces
from birnn.web.query import MAX_BYTES, Query

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def _json(content: Any, status: int = 200) -> Response:
    # Escaped to ASCII: a pasted text can hold half a surrogate pair, which UTF-8 cannot.
    return Response(json.dumps(content), status, _HEADERS, "application/json")


def create_app(filler: Filler) -> FastAPI:
    """An ASGI application that answers only requests addressed to this machine."""
    app = FastAPI(title="birnn", docs_url=None, redoc_url=None)  # those two load from the internet
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])

    @app.post("/fill")
    def fill(query: Query) -> Response:
        """Answer in the shape of `birnn fill --json`."""
        return _json(as_one(query.answer(filler)).to_dict())

    @app.post("/page/lines", include_in_schema=False)
    def lines(query: Query) -> Response:
        return _json([in_pieces(*line) for line in query.answer(filler)])

    @app.post("/page/file", include_in_schema=False)
    def file(data: Annotated[bytes, Body(media_type="application/octet-stream")] = b"") -> Response:
        return _json(decode(data, "that file"))

    async def page(request: Request) -> Response:
        name, media_type = _PAGE[request.url.path]
        content = (files(__package__) / "page" / name).read_bytes()
        return Response(content, headers=_HEADERS, media_type=media_type)

    for path in _PAGE:
        app.add_route(path, page, include_in_schema=False)

    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> Response:
        return _json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_malformed(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        field = next((part for part in first["loc"][1:] if isinstance(part, str)), None)
        usage = 'send a JSON object such as {"text": "I am ____"}, as application/json'
        return _json({"detail": f"{field}: {first['msg']}" if field else usage}, 422)

    return app
