"""The files that OCR makes, in which a passage is a block of lines."""
