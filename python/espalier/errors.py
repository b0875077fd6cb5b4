"""What the package raises."""


class Error(Exception):
    """Bad input. The message names the thing, the cause and the way on."""


class Cancelled(Error):
    """Schedule.cancel() stopped the call."""
