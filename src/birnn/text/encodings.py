"""Which encoding a file's bytes are in, if they are text at all."""

import codecs

from birnn.errors import InputError

# What people save. Given every encoding that it knows, chardet misreads more short texts.
_LIKELY = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256"),
    *("gb18030", "big5", "cp932", "cp949"),
)
_HEAD_START = 0.004  # for the commonest, or a short line's "It’s" can pass for Mac Roman's "Itís"
_NOT_PLAIN = {
    b"%PDF-": "a PDF, not plain text; export its text first",
    b"PK\x03\x04": "a zip, Word or EPUB file, not plain text; export its text first",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file, not plain text; export its text first",
    b"{\\rtf": "RTF, not plain text; save it as plain text first",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"\xfd7zXZ": "compressed with xz; unpack it first",
}


class NotTextError(InputError):
    """The file holds something other than plain text."""


def encoding_of(sample: bytes, name: str, stated: str | None = None) -> str:
    """Python's name for the encoding of a file that starts with `sample`."""
    for signature, kind in _NOT_PLAIN.items():
        if sample.startswith(signature):
            raise NotTextError(f"{name} is {kind}")
    encoding = _canonical(stated or _detect(sample, name))
    return "utf-8-sig" if encoding == "utf-8" and sample.startswith(codecs.BOM_UTF8) else encoding


def _canonical(encoding: str) -> str:
    try:
        "".encode(encoding)  # also refuses codecs, such as base64, that are not for text
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding takes a name such as utf-8 or cp1251, not {encoding!r}"
        ) from None


def _detect(sample: bytes, name: str) -> str:
    if _is_meant_as_utf8(sample):
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample),
        prefer_superset=True,
        compat_names=False,
        include_encodings=_LIKELY,
        no_match_encoding=None,
    )
    best = max(guesses, key=lambda g: g["confidence"] + _HEAD_START * (g["encoding"] == "cp1252"))
    found = best["encoding"]
    if found is None or "\0" in sample.decode(found, "replace"):
        raise NotTextError(f"{name} is not text in a common encoding; save it as UTF-8")
    return found


def _is_meant_as_utf8(sample: bytes) -> bool:
    """For one stray byte chardet would take the whole for a code page, and garble every letter."""
    text = sample.decode("utf-8", "ignore")
    strays = len(sample) - len(text.encode())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return strays <= beyond_ascii and "\0" not in text
