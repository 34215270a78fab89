"""How long jobs tell their caller what is going on."""


class Progress:
    """The default, which says nothing. The command line subclasses it."""

    def note(self, message: str) -> None:
        """Something that the user should know."""

    def start(self, stage: str, total: int) -> None:
        """A stage of `total` units of work begins."""

    def advance(self, amount: int = 1) -> None:
        """Some of the current stage's work is done."""


SILENT = Progress()
