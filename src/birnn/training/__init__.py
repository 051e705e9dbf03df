"""One training loop and one model folder for every kind of model."""
