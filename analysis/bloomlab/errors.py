"""The error that the command line shows without a traceback."""


class InputError(ValueError):
    """Something the user can put right; the message names the cause."""
