"""Everything that proposes or scores readings. `base` says what a source must do."""
