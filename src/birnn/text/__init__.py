"""Reading text: files, gap notations and alphabets."""

from birnn.text.files import StrPath, read_lines, read_text
from birnn.text.notation import Notation

__all__ = ["Notation", "StrPath", "read_lines", "read_text"]
