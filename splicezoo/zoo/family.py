"""The contract between splicezoo and an architecture family."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.genome.bases import Bases, Positions
from splicezoo.zoo.dense import Dense

type Options = Mapping[str, Any]
type KerasModel = Any  # naming the class would import TensorFlow
type Arrays = list[NDArray[Any]]


@dataclass(frozen=True)
class Option:
    """A number that the builder takes. The bounds also protect against a crafted model file."""

    default: int | float
    low: int | float
    high: int | float
    sweep: tuple[int | float, ...] = ()

    def allows(self, value: object) -> bool:
        types = (int, float) if isinstance(self.default, float) else (int,)
        return isinstance(value, types) and self.low <= value <= self.high

    def __str__(self) -> str:
        return f"{'a number' if isinstance(self.default, float) else 'a whole number'} from {self.low} to {self.high}"


@dataclass(frozen=True)
class Choice:
    """One of a few words or whole numbers that the builder takes. The first is the default."""

    words: tuple[str | int, ...]

    @property
    def default(self) -> str | int:
        return self.words[0]

    def allows(self, value: object) -> bool:
        return isinstance(value, str | int) and value in self.words

    def __str__(self) -> str:
        return " or ".join(map(str, self.words))


@dataclass(frozen=True)
class Training:
    optimizer: Literal["adam", "muon", "rmsprop", "sgd"] = "adam"
    learning_rate: float = 0.003
    weight_decay: float = 0.0
    batch_size: int = 64
    """Windows a step. On a genome, a dense family takes its `Dense.rows` stretches instead."""
    epochs: int = 30
    patience: int | None = 5
    """Epochs without a better validation loss before training stops.

    With None, training is plain: every window in every epoch, a constant rate, and the last weights kept.
    """
    mutation: float = 0.0
    """The share of a training window's bases that are replaced at random, away from its junction."""
    crossover: float = 0.0
    """The chance that each flank of a training window is swapped for that of another of its class."""
    rotation: float = 0.0
    """The chance that a training decoy is turned, as if it were a ring, to centre on another of its motifs."""
    disguise: float = 0.0
    """The share of training stretches that get another GC content and codon use. Half as many get shorter introns."""
    frameless: float = 0.0
    """The share of training stretches whose translation is hidden, and whose genes are full of frameshifts.

    Variants are then scored in that way, so that a stop codon or a frameshift does not pass for a splice effect.
    """
    structure_epochs: int = 0
    """When a trained model is tuned, this many last epochs also learn from the mistakes of its gene decoder."""
    nonsense: float = 0.0
    """In the `frameless` stretches, the share of codons that become stop codons."""


@dataclass(frozen=True)
class Paper:
    """How `--protocol paper` trains a family. The default is the protocol of the evaluation-framework paper."""

    training: Training = Training("sgd", 0.01, batch_size=200, epochs=300, patience=None)
    orfs: Callable[[Bases], Positions] | None = None
    """If given, it learns motif labels on windows from these (start, end) rows of each strand, split 80/20."""


@dataclass(frozen=True)
class Family:
    """An architecture: how to build its network, and how to turn bases into that network's input.

    A window family has a `window` option. Its encoder takes windows centred on their junctions, one a row,
    and returns an array or a list of them; its network returns the probabilities of none, donor and acceptor.

    A dense family sets `dense`. Its encoder takes stretches, one a row, and the `Junctions` to be scored by each
    head, and returns a list of arrays. Its network returns a list: a column of logits for each head and, with a
    `track_step`, the tracks. With `per_base`, the encoder takes only the stretches, and the network gives class
    probabilities for every base in place of the columns.
    """

    name: str
    summary: str
    builder: Callable[[Options], KerasModel]
    encoder: Callable[..., Any]
    options: Mapping[str, Option | Choice] = field(default_factory=dict)
    training: Training = Training()
    revision: int = 1
    """Raise it when the same options no longer give a network that fits older weights."""
    dense: Dense | None = None
    orfs: Callable[[Bases], Positions] | None = None
    """Its own way to choose candidates: the (start, end) rows of a strand that `--candidates orf` keeps."""
    paper: Paper = Paper()
    older: tuple[Family, ...] = ()
    """Its earlier revisions, so that the files that they saved keep opening."""
    translates: bool = False
    """Whether the encoder also takes `translation`, the six frames of its rows under the genetic code in use."""
    context: Callable[[Options], int] | None = None
    """For a dense family whose options set how far it sees: what takes the place of `Dense.context`."""

    def __post_init__(self) -> None:
        if self.dense is None and "window" not in self.options:
            raise ValueError(f"family {self.name!r} needs either `dense` or a `window` option")

    def call(self, part: Literal["builder", "encoder"], *arguments: Any, **keywords: Any) -> Any:
        """Run the plugin's code, and name the family if it fails."""
        try:
            return getattr(self, part)(*arguments, **keywords)
        except Exception as error:
            raise SpliceZooError(f"the {part} of {self.name} failed: {one_line(error)}") from error

    def configure(self, chosen: Options | None = None) -> dict[str, Any]:
        """The defaults, overlaid with the chosen values once these are checked."""
        for key, value in (chosen or {}).items():
            option = self.options.get(key)
            if option is None:
                raise SpliceZooError(f"{self.name} has no option {key!r}; it has {', '.join(self.options)}")
            if not option.allows(value):
                raise SpliceZooError(f"{self.name}: {key} must be {option}, not {value!r}")
        return {key: option.default for key, option in self.options.items()} | dict(chosen or {})
