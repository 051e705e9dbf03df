"""A page and a JSON API for filling gaps. It needs the `web` extra."""

from birnn.web.app import create_app
from birnn.web.server import serve

__all__ = ["create_app", "serve"]
