"""Reading and writing text: files, encodings and alphabets."""

from birnn.text.files import StrPath, read_lines, read_text

__all__ = ["StrPath", "read_lines", "read_text"]
