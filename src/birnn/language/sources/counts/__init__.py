"""Smoothed n-gram counts. On a few megabytes of text they are as strong as the network."""

from birnn.language.sources.counts.source import Counts

__all__ = ["Counts"]
