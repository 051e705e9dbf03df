import pytest

from birnn.documents import Options, load_document, shown


class Held:
    """A document in memory, and what it becomes."""

    def __init__(self, content, name="text.txt", **options):
        self.document = load_document(content, name, Options(**options))
        self.passages = list(self.document.passages())
        self.texts = [passage.text for passage in self.passages]
        self.known = [shown("█".join(passage.known)) for passage in self.passages]

    def filled(self, *proposals):
        """With these proposals for its gaps, in order."""
        left = iter(proposals)
        pieces = self.document.with_proposals(lambda ps: ([next(left) for _ in p.gaps] for p in ps))
        return b"".join(pieces)

    def changed(self, *changes):
        """With a list of changes for each passage."""
        return b"".join(self.document.with_changes(lambda passages: changes))

    def undone(self):
        return b"".join(self.document.without_proposals())


@pytest.fixture
def held():
    return Held
