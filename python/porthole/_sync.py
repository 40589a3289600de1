"""The client for plain code: the async one, run on a thread of its own."""

import os
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self, TypeVar

import anyio.to_thread
from anyio.from_thread import BlockingPortal, start_blocking_portal

from ._async import AsyncPorthole, AsyncTab
from ._connection import OnPrompt
from ._launch import Setting
from ._result import Result
from ._tools import Location, Tools
from .errors import Refusal, ServerError

T = TypeVar("T")


class _SyncTools(Tools[Result]):
    _inner: AsyncPorthole | AsyncTab
    _portal: BlockingPortal | None = None

    def _open_portal(self) -> BlockingPortal:
        if self._portal is None:
            raise ServerError("The client is not connected: use it inside its `with` block.")
        return self._portal

    def _wait_for(self, work: Callable[[], Awaitable[T]]) -> T:
        future = self._open_portal().start_task_soon(work)
        try:
            return future.result()
        finally:
            # After Ctrl-C, the server must not go on with the call.
            future.cancel()

    def _call(self, tool: str, arguments: Mapping[str, object]) -> Result:
        return self._wait_for(partial(self._inner._call, tool, arguments))

    def all_rows(self, location: Location | None = None, *, index: int | None = None) -> list[dict[str, Any]]:
        """Every row that the page has drawn of a table, by column name."""
        return self._wait_for(partial(self._inner.all_rows, location, index=index))


class Tab(_SyncTools):
    """The tools, bound to one tab."""

    def __init__(self, inner: AsyncTab, portal: BlockingPortal) -> None:
        self._inner, self._portal = inner, portal
        self.page = inner.page


class Porthole(_SyncTools):
    """A browser, for use in `with`. It takes what `AsyncPorthole` takes, and threads may share it."""

    _inner: AsyncPorthole

    def __init__(
        self,
        *,
        session: str | None = None,
        on_prompt: OnPrompt | None = None,
        binary: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        **settings: Setting,
    ) -> None:
        self._inner = AsyncPorthole(session=session, on_prompt=on_prompt, binary=binary, env=env, **settings)
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            portal = stack.enter_context(start_blocking_portal())
            stack.enter_context(portal.wrap_async_context_manager(self._inner))
            self._portal, self._stack = portal, stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._portal = None
        self._stack.close()

    @contextmanager
    def tab(self, url: str | None = None) -> Iterator[Tab]:
        """A new tab, which closes with the block."""
        portal = self._open_portal()
        with portal.wrap_async_context_manager(self._inner.tab(url)) as tab:
            yield Tab(tab, portal)

    def map_tabs(self, job: Callable[[Tab], T], urls: Iterable[str], *, at_once: int = 4) -> list[T | Refusal]:
        """Runs a job on each URL in a tab of its own. A refusal takes its result's place; other exceptions end all."""
        portal = self._open_portal()

        async def on_thread(tab: AsyncTab) -> T:
            return await anyio.to_thread.run_sync(job, Tab(tab, portal), limiter=anyio.CapacityLimiter(1))

        return self._wait_for(partial(self._inner.map_tabs, on_thread, urls, at_once=at_once))
