"""The files that people hold, read as passages and written back with their answers."""

from birnn.documents.document import Document
from birnn.documents.notation import NOTATIONS, Notation
from birnn.documents.opening import load_document, open_document, open_documents
from birnn.documents.options import FORMATS, Options
from birnn.documents.passage import Change, Gap, Passage, Proposal, Restoration, Unit, shown

__all__ = [
    "FORMATS",
    "NOTATIONS",
    "Change",
    "Document",
    "Gap",
    "Notation",
    "Options",
    "Passage",
    "Proposal",
    "Restoration",
    "Unit",
    "load_document",
    "open_document",
    "open_documents",
    "shown",
]
