"""Train for a minute on a text that every Python has, its own reference, and fill a gap."""

from pathlib import Path
from pydoc_data.topics import topics
from tempfile import TemporaryDirectory

from birnn.fill import train

with TemporaryDirectory() as folder:
    corpus = Path(folder, "reference.txt")
    corpus.write_text("\n\n".join(topics.values()), "utf-8")
    filler = train(corpus, Path(folder, "model"), minutes=1, paragraphs=True)

print(filler.fill("If the key is missing, an exception is ____.").filled)
