"""Trying again, but only where the server says that it may help."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from ._exceptions import Refusal

T = TypeVar("T")


def _pauses(attempts: int, pause: float) -> list[float]:
    if attempts < 1:
        raise ValueError("attempts is at least 1.")
    return [pause * 2**doublings for doublings in range(attempts - 1)]


def retry(work: Callable[[], T], *, attempts: int = 3, pause: float = 0.5) -> T:
    """Calls `work` again after a retryable refusal. The pause, in seconds, doubles each time."""
    for seconds in _pauses(attempts, pause):
        try:
            return work()
        except Refusal as refusal:
            if not refusal.retryable:
                raise
        time.sleep(seconds)
    return work()


async def retry_async(work: Callable[[], Awaitable[T]], *, attempts: int = 3, pause: float = 0.5) -> T:
    """`retry` for async code."""
    for seconds in _pauses(attempts, pause):
        try:
            return await work()
        except Refusal as refusal:
            if not refusal.retryable:
                raise
        await anyio.sleep(seconds)
    return await work()
