"""Base codes: A=0, C=1, G=2, T=3, and 4 for anything unknown."""

import numpy as np
from numpy.typing import NDArray

type Bases = NDArray[np.uint8]
type Positions = NDArray[np.int64]
type Floats = NDArray[np.float32]
type Float64s = NDArray[np.float64]
type Flags = NDArray[np.bool_]

A, C, G, T, N = range(5)
NOT_A_BASE = 255
LOWER_CASE = 8

_LETTERS = {"A": A, "C": C, "G": G, "T": T, "U": T} | dict.fromkeys("NRYSWKMBDHVX-", N)
_CODES = bytes(_LETTERS.get(chr(byte).upper(), NOT_A_BASE) for byte in range(256))
_CASED = bytes(code | LOWER_CASE * chr(byte).islower() for byte, code in enumerate(_CODES))
_COMPLEMENT = bytes([T, G, C, A]).ljust(256, bytes([N]))
_ONE_HOT = np.eye(5, 4, dtype=np.float32)


def encode(sequence: str, keep_case: bool = False) -> Bases:
    """A character that is no nucleotide letter becomes `NOT_A_BASE`. `keep_case` adds the `LOWER_CASE` bit."""
    return np.frombuffer(sequence.encode("ascii", "replace").translate(_CASED if keep_case else _CODES), np.uint8)


def decode(bases: Bases) -> str:
    return np.frombuffer(b"ACGTN", np.uint8)[bases].tobytes().decode()


def reverse_complement(bases: Bases) -> Bases:
    return np.frombuffer(bases.tobytes().translate(_COMPLEMENT)[::-1], np.uint8)


def one_hot(bases: Bases) -> Floats:
    """Add a last axis of four channels in the order ACGT. An N is all zeros."""
    return _ONE_HOT.take(bases, axis=0)


def windows_at(bases: Bases, offsets: Positions, width: int) -> Bases:
    """One row for each junction, with `width // 2` bases before it. Beyond the ends are Ns."""
    padded = np.pad(bases, (width // 2, width - width // 2), constant_values=N)
    return np.lib.stride_tricks.sliding_window_view(padded, width)[offsets]


def recentre(windows: Bases, width: int) -> Bases:
    """Cut or pad centred windows to another width."""
    margin = width if width > windows.shape[1] else 0
    padded = np.pad(windows, ((0, 0), (margin, margin)), constant_values=N) if margin else windows
    start = margin + windows.shape[1] // 2 - width // 2
    return padded[:, start : start + width]
