"""Tables, in which a passage is one cell of each row."""
