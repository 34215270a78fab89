"""Telling glibc's allocator what to do with freed memory. Other systems are left as they are."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3


def return_freed_memory() -> None:
    """Otherwise each thread of a scan keeps the room that its largest arrays took."""
    _set({_M_TRIM_THRESHOLD: 16 << 20, _M_MMAP_THRESHOLD: 4 << 20})


def keep_freed_memory() -> None:
    """Otherwise each training step's arrays go back to the system, and faulting them in again can double its time."""
    _set({_M_TRIM_THRESHOLD: 256 << 20, _M_TOP_PAD: 64 << 20, _M_MMAP_THRESHOLD: 32 << 20})


def _set(sizes: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc":
        for setting, size in sizes.items():
            ctypes.CDLL(None).mallopt(setting, size)
