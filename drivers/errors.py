"""What can go wrong between the host and the firmware."""

from ..errors import LiteSikeError


class CommandError(LiteSikeError):
    """The firmware answered `error:`. Its values stand, and it is ready for the next line."""


class HeldKeyError(LiteSikeError):
    """Going on would lose a key that the user has left on the board."""

    def __init__(self, port: str, threat: str) -> None:
        super().__init__(
            f"{port} holds a key that {threat} would erase. Save it with the console's `show sk` and then "
            "type `wipe`, or give --force (in Python, force=True)"
        )


class LinkError(LiteSikeError):
    """The firmware cannot be reached, or its answer did not arrive whole."""


class ResetError(LinkError):
    """The SoC restarted, and so lost its keys and its seed."""
