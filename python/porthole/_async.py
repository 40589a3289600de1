"""The client for async code."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any, Self, TypeVar

import anyio

from ._connection import Connection, OnPrompt, connect
from ._launch import Setting, find_binary, flags
from ._result import Result
from ._tools import Location, Tools
from .errors import Refusal, ServerError, TargetChanged

T = TypeVar("T")
# The largest budget that the server grants.
_WHOLE_TABLE_TOKENS = 500_000


class _AsyncTools(Tools[Coroutine[Any, Any, Result]]):
    async def all_rows(self, location: Location | None = None, *, index: int | None = None) -> list[dict[str, Any]]:
        """Every row that the page has drawn of a table, by column name."""
        part = await self.get_table(location, index=index, budget_tokens=_WHOLE_TABLE_TOKENS)
        rows, total = part.rows, part.header["total_rows"]
        while (start := part.header.get("next_start_row")) is not None:
            part = await self.get_table(
                location, index=index, start_row=start, budget_tokens=_WHOLE_TABLE_TOKENS, page=part.page
            )
            if part.header["total_rows"] != total:
                error = {"message": "The table changed while it was read.", "retryable": True}
                raise TargetChanged(Result({"ok": False, "error": error}, "", "", part.origin, (), ""))
            rows += part.rows
        return rows


class AsyncTab(_AsyncTools):
    """The tools, bound to one tab."""

    def __init__(self, browser: "AsyncPorthole", page: str) -> None:
        self._browser = browser
        self.page = page

    async def _call(self, tool: str, arguments: Mapping[str, object]) -> Result:
        return await self._browser._call(tool, {**arguments, "page": arguments.get("page") or self.page})


class AsyncPorthole(_AsyncTools):
    """A browser, for use in `async with`.

    Without `session` it starts a server of its own, which ends with the block, and `on_prompt` answers its questions.
    With `session` it joins the background server that shell commands use, starting that if need be.
    Other keywords are settings, such as `allow_acting=True` or `packs=["extract"]`. `env` adds variables.
    """

    def __init__(
        self,
        *,
        session: str | None = None,
        on_prompt: OnPrompt | None = None,
        binary: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        **settings: Setting,
    ) -> None:
        if session is not None and on_prompt is not None:
            raise ValueError("The background server asks only on its control page. For on_prompt, leave out session.")
        command, variables = [find_binary(binary), *flags(settings)], {**os.environ, **(env or {})}
        self._connect = partial(connect, command, variables, session, on_prompt)
        self._stack = AsyncExitStack()
        self._connection: Connection | None = None

    async def __aenter__(self) -> Self:
        self._connection = await self._stack.enter_async_context(self._connect())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._connection = None
        await self._stack.aclose()

    async def _call(self, tool: str, arguments: Mapping[str, object]) -> Result:
        if self._connection is None:
            raise ServerError("The client is not connected: use it inside its `with` block.")
        return await self._connection.call(tool, arguments)

    @asynccontextmanager
    async def tab(self, url: str | None = None) -> AsyncIterator[AsyncTab]:
        """A new tab, which closes with the block."""
        tab = AsyncTab(self, (await self.manage_tabs(action="open")).header["page"])
        try:
            if url is not None:
                await tab.navigate(url)
            yield tab
        finally:
            # The job or the page may have closed it.
            with anyio.CancelScope(shield=True), suppress(Refusal):
                await tab.manage_tabs(action="close")

    async def map_tabs(
        self, job: Callable[[AsyncTab], Awaitable[T]], urls: Iterable[str], *, at_once: int = 4
    ) -> list[T | Refusal]:
        """Runs a job on each URL in a tab of its own. A refusal takes its result's place; other exceptions end all."""
        if at_once < 1 or isinstance(urls, str):
            raise ValueError("map_tabs takes a list of URLs, and at_once of at least 1.")
        results: dict[int, T | Refusal] = {}
        waiting = enumerate(urls)

        async def work() -> None:
            for index, url in waiting:
                try:
                    async with self.tab(url) as tab:
                        results[index] = await job(tab)
                except Refusal as refusal:
                    results[index] = refusal

        try:
            async with anyio.create_task_group() as workers:
                for _ in range(at_once):
                    workers.start_soon(work)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        return [results[index] for index in sorted(results)]
