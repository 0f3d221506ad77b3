"""The base of every failure that is reported to a user as one message, without a traceback."""


class LiteSikeError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class UsageError(LiteSikeError):
    """A mistake in the command line itself, for which the exit status is 2."""
