"""The errors that the command line prints without a traceback."""


class UserError(Exception):
    """A mistake that the user can fix. The message names the file, line or option, and the remedy."""


class Interrupted(KeyboardInterrupt):
    """A job stopped in good order because of the signal with this number."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number
