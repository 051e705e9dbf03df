"""What the page asks of the server. The page holds the work, and the server keeps none of it."""

from birnn.web.workbench.routes import create_workbench

__all__ = ["create_workbench"]
