"""The one error that users are meant to see."""


class SpliceZooError(Exception):
    """Bad input, or a request that cannot be met. The message is one line and names the cause."""
