"""Answers and refusals, as JSON."""

import json
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from birnn.errors import InputError

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def as_json(content: Any, status: int = 200) -> Response:
    # Escaped to ASCII: a pasted text can hold half a surrogate pair, which UTF-8 cannot.
    text = json.dumps(content, default=msgspec.to_builtins)
    return Response(text, status, HEADERS, "application/json")


def json_app(max_bytes: int) -> FastAPI:
    """An application that refuses bad input with one line, in `detail`."""
    app = FastAPI(title="birnn", docs=None)  # its pages load from the internet
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=max_bytes)

    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> Response:
        return as_json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_malformed(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        field = next((part for part in first["loc"][1:] if isinstance(part, str)), None)
        usage = 'send a JSON object such as {"text": "I am ____"}, as application/json'
        return as_json({"detail": f"{field}: {first['msg']}" if field else usage}, 422)

    return app
