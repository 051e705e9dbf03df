"""A page and a JSON API for filling, reviewing and correcting. It needs the `web` extra."""

from birnn.web.app import create_app
from birnn.web.identity import Identity
from birnn.web.server import serve

__all__ = ["Identity", "create_app", "serve"]
