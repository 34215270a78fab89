"""Compiling inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **options))
    except RuntimeError:  # nowhere to keep it, as in a read-only container
        return cast(Function, numba.njit(function, nogil=True, **options))


def vectorised(function: Function) -> Function:
    """As `compiled`, but free to reorder sums and to divide by zero, as vector instructions need."""
    return compiled(function, error_model="numpy", fastmath={"contract", "reassoc"})


def inlined(function: Function) -> Function:
    """For a small function that compiled loops call."""
    return cast(
        Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
    )
