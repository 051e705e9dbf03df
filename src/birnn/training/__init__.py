"""One training loop, and one way to resume it, for every kind of model."""
