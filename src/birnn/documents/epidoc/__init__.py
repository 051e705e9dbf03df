"""EpiDoc: editions in TEI XML."""
