"""Train a tagger of names on a file of your own, and list the names in a sentence.

python examples/tag_names.py train.conll "Mr Green left for New York ."
"""

import sys
import tempfile

from birnn.tagger import find_spans, train

path, sentence = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    tagger = train(path, folder, minutes=0.5)

words = sentence.split()
(labels,) = tagger.tag([words])
for kind, start, stop in find_spans(labels):
    print(f"{kind}: {' '.join(words[start:stop])}")
