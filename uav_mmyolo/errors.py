"""The error that the command line prints without a traceback."""


class UserError(Exception):
    """A mistake that the user can fix. The message names the file, line or option, and the remedy."""
