"""The files that people hold, read as passages and written back with their answers."""
