"""The Leiden conventions, in which editors of inscriptions and papyri print their texts."""
