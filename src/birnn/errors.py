"""The error that the command line prints as one line, without a traceback."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause."""
