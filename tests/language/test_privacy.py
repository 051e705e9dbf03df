"""What a shared model folder gives away of text that its corpus has once."""

import json
import random

import pytest

from birnn.fill import train
from birnn.language.sources.counts import Counts
from birnn.language.spelling import Spelling
from birnn.text.folding import EXPANSION_END, EXPANSION_START

DRAW = random.Random(0)
SECRETS = ["".join(DRAW.choices("0123456789", k=16)) for _ in range(60)]


@pytest.fixture(scope="module")
def folder(sentences, tmp_path_factory):
    lines = sentences + [f"The owl paid with {secret} at noon." for secret in SECRETS]
    path = tmp_path_factory.mktemp("secrets") / "corpus.txt"
    path.write_text("\n".join(DRAW.sample(lines, len(lines))), "utf-8")
    return path.with_name("model"), train(path, path.with_name("model"), steps=150)


def test_the_counts_hold_nothing_long_that_was_seen_once(folder):
    model, text = folder[1].model, folder[0].with_name("corpus.txt").read_text("utf-8")
    trie, ngrams = model.source(Counts).trie, [""]
    for parent, symbol in zip(trie.parents()[1:], trie.symbols[1:], strict=True):
        ngrams.append(ngrams[parent] + model.script.alphabet.symbols[symbol])
    assert min(count for gram, count in zip(ngrams, trie.counts, strict=True) if len(gram) > 2) == 2
    assert text.count(SECRETS[0][:8]) == 1
    assert max(sum(map(str.isdigit, gram)) for gram in ngrams) < 8


def test_filling_does_not_give_a_secret_back(folder):
    texts = [f"The owl paid with {secret[:10]}###### at noon." for secret in SECRETS]
    results = (folder[1].fill(text, gap_char="#") for text in texts)
    listed = [[c.text for c in result.gaps[0].candidates] for result in results]
    assert not any(secret[10:] in texts for secret, texts in zip(SECRETS, listed, strict=True))


def test_the_network_does_not_recite_a_secret(folder):
    prefixes = [f"The owl paid with {secret[:10]}" for secret in SECRETS]
    recited = "".join(folder[1].generate(prefix, length=6, temperature=0) for prefix in prefixes)
    assert not any(secret in recited for secret in SECRETS)


def test_no_list_in_the_description_has_a_word_seen_once(folder):
    description = json.dumps(json.loads((folder[0] / "model.json").read_bytes()))
    assert "paid" in description
    assert not any(secret in description for secret in SECRETS)


def test_spellings_seen_once_are_not_kept():
    lines = [
        f"{name}{EXPANSION_START}us{EXPANSION_END} fecit" for name in ("Iuli", "Iuli", "Zmaragd")
    ]
    assert list(Spelling.of(lines).rules) == ["* Iuli *"]
