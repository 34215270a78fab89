"""Compiling inner loops."""

import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class _Checksummed(CompileResultCacheImpl):
    """Damaged machine code would crash the process, or give wrong numbers."""

    def reduce(self, result: Any) -> tuple[int, bytes]:
        content = dumps(super().reduce(result))
        return zlib.crc32(content), content

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, content = stored
        return super().rebuild(context, pickle.loads(content)) if zlib.crc32(content) == checksum else None


class _ForgivingCache(FunctionCache):
    """Numba's own cache raises an error when it is damaged or its disk is full. This one then compiles afresh."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import all that it needs to compile, which is a third of a short run.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            return self._forget()

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except Exception:
            self._forget()  # the index is written first, and may now point at older code

    def _forget(self) -> None:
        with suppress(OSError):
            os.unlink(self._cache_file._index_path)


def compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    dispatcher = numba.njit(function, nogil=True, **options)
    with suppress(RuntimeError, OSError):  # nowhere to keep it, as in a read-only container
        dispatcher._cache = _ForgivingCache(function)  # what cache=True does with Numba's class
    return cast(Function, dispatcher)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, but free to reorder sums and to divide by zero, as vector instructions need."""
    return compiled(function, error_model="numpy", fastmath={"contract", "reassoc"})


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a small function that compiled loops call."""
    return cast(
        Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
    )
