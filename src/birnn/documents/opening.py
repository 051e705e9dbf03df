"""From a file's name and first lines to a document of the right format."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath

from birnn.documents.document import Document
from birnn.documents.options import Options
from birnn.documents.plain import PlainText
from birnn.documents.source import Memory, Source, open_source
from birnn.documents.tables.delimited import Delimited, has_header
from birnn.documents.tables.json_lines import JsonLines, starts_with_object
from birnn.errors import InputError
from birnn.text.encodings import NotTextError
from birnn.text.files import StrPath, list_files

_SUFFIXES = {
    **{".csv": "csv", ".tsv": "tsv", ".tab": "tsv"},
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".xml", ".tei", ".hocr", ".html", ".htm", ".xhtml"], "xml"),
}
_XML_START = re.compile(
    r"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?(?:TEI|teiCorpus|alto|PcGts|html|div)\b"
    r"|[\w:.-]+\s+[\w:]+=[\"']|([\w:.-]+)>.*</\1>)",
    re.IGNORECASE | re.DOTALL,
)
# What a project keeps beside its texts.
_NO_CORPUS = re.compile(
    r"(?:readme|licen[cs]e|copying|changelog|citation|contributing)(?:\.(?:txt|md|rst|cff))?"
    r"|.*\.(?:rn[cg]|xsd|dtd|sch|odd|xslt?|xpr|css|js|py|sh|ya?ml|toml|svg)",
    re.IGNORECASE,
)

_log = logging.getLogger(__name__)


def open_document(path: StrPath | None, options: Options | None = None) -> Document:
    """A file, or standard input for None."""
    options = options or Options()
    return _document(open_source(path, options.encoding), options)


def load_document(content: bytes | str, name: str, options: Options | None = None) -> Document:
    """A file's content. Its name may tell its format."""
    options = options or Options()
    return _document(Memory(name, options.encoding, content), options)


def open_documents(
    paths: Sequence[StrPath],
    options: Options | None = None,
    report: Callable[[str], object] = _log.info,
    on_error: Callable[[InputError], object] | None = None,
) -> Iterator[Document]:
    """The given files, and those under the given folders that are texts. The rest are reported.

    A broken text raises its error, unless `on_error` takes it.
    """
    named = set(map(Path, paths))
    for file in list_files(paths):
        try:
            if file not in named and _NO_CORPUS.fullmatch(file.name):
                raise NotTextError(f"{file} is no text of a corpus, by its name")
            yield open_document(file, options)
        except InputError as error:
            if isinstance(error, NotTextError) and file not in named:
                report(f"Skipped: {error}")
            elif on_error:
                on_error(error)
            else:
                raise


def _document(source: Source, options: Options) -> Document:
    format = options.format or _format(source, options)
    if format == "xml":
        from birnn.documents.xml_formats import open_xml  # lxml is loaded only when needed

        return open_xml(source, options)
    if format == "jsonl":
        return JsonLines(source, options)
    if format == "text":
        return PlainText(source, options)
    return Delimited(source, options, "," if format == "csv" else "\t")


def _format(source: Source, options: Options) -> str:
    suffix = PurePath(source.name).suffix.lower()
    if suffix == ".json" and not starts_with_object(source.head):
        raise NotTextError(f"{source.name} is JSON; save it as JSON Lines, an object on each line")
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if _XML_START.match("".join(source.head)):
        return "xml"
    if starts_with_object(source.head):
        return "jsonl"
    is_table = has_header(source.head, options.column) or (options.column and suffix != ".txt")
    return "tsv" if is_table else "text"
