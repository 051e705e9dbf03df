"""Which format an XML file has."""

from pathlib import PurePath

from birnn.documents.document import Document
from birnn.documents.epidoc.document import EpiDoc, is_epidoc
from birnn.documents.ocr.alto import Alto
from birnn.documents.ocr.hocr import Hocr, is_hocr
from birnn.documents.ocr.page import Page
from birnn.documents.options import Options
from birnn.documents.source import Source
from birnn.documents.xml import XmlFile, local_name
from birnn.errors import InputError
from birnn.text.encodings import NotTextError


def open_xml(source: Source, options: Options) -> Document:
    data = source.data()
    try:
        file = XmlFile(data, source.name, options.encoding)
    except InputError as error:
        if PurePath(source.name).suffix.lower() in (".html", ".htm") and b"ocr_page" not in data:
            raise NotTextError(f"{source.name} is a web page; export its text first") from error
        raise
    root = local_name(file.root)
    if is_epidoc(file.root):
        return EpiDoc(source, options, file)
    if root == "alto":
        return Alto(source, options, file)
    if root == "PcGts":
        return Page(source, options, file)
    if is_hocr(file.root):
        return Hocr(source, options, file)
    raise NotTextError(
        f"{source.name} is XML or HTML (<{root}>), but not EpiDoc, ALTO, PAGE or hOCR;"
        " export its text first"
    )
