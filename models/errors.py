"""The one error that users are meant to see."""


class InputError(Exception):
    """Bad usage, bad input or an unreachable cluster. The message is one line that names the cause."""
