"""The error that users see as a message, without a traceback."""


class UlimiError(Exception):
    """Something that the user can put right. The message says what, and where."""


class Unavailable(UlimiError):
    """A package or a download cannot be had. A recipe that chose the system itself takes its next choice."""
