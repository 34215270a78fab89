"""The one error that users are meant to see."""


class SpliceZooError(Exception):
    """Bad input, or a request that cannot be met. The message is one line and names the cause."""


def one_line(error: BaseException) -> str:
    """Someone else's error, cut to fit a message."""
    kind = "" if isinstance(error, SpliceZooError) else f"{type(error).__name__}: "
    return " ".join(f"{kind}{error}".split())[:300]
