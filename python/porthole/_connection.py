"""One MCP connection to a server, through the official SDK."""

import base64
import inspect
import json
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeAlias

import anyio
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.session import ClientRequestContext

from ._exceptions import Refusal, ServerError
from ._prompt import Answer, Prompt
from ._result import Image, Result

OnPrompt: TypeAlias = Callable[[Prompt], bool | Answer | Awaitable[bool | Answer]]
# A batch or a workflow may ask at each of its steps.
_MAX_PROMPTS_PER_CALL = 1000


class Connection:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def call(self, tool: str, arguments: Mapping[str, object]) -> Result:
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            reply = await self._client.call_tool(tool, json.loads(json.dumps(given, default=_plain)))
        except MCPError as error:
            # A tool that does not exist is a protocol error, which carries the refusal.
            if isinstance(error.data, dict) and "error" in error.data:
                raise Refusal.of(Result.parse(json.dumps(error.data), (), ok=False)) from None
            raise ServerError(f"The server did not answer {tool}, which may have taken effect: {error}") from error
        except ExceptionGroup as group:
            # The SDK runs the prompt's callback in a task group.
            raise group.exceptions[0] from None
        text = "\n".join(block.text for block in reply.content if isinstance(block, types.TextContent))
        pictures = (block for block in reply.content if isinstance(block, types.ImageContent))
        images = tuple(Image(picture.mime_type, base64.b64decode(picture.data)) for picture in pictures)
        result = Result.parse(text, images, ok=not reply.is_error)
        if reply.is_error:
            raise Refusal.of(result)
        return result


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"An argument cannot be a {type(value).__name__}; give text, a number, a list or a dict.")


@asynccontextmanager
async def connect(
    command: list[str], env: Mapping[str, str], session: str | None, on_prompt: OnPrompt | None
) -> AsyncIterator[Connection]:
    """`command` is the binary and its settings."""
    if session is not None:
        # Apart from `connect`, whose children the SDK may end with it.
        notices = await _run([*command, "start", f"--session={session}", "--json"], env)
        sys.stderr.write(notices)
        command = [*command, "connect", f"--session={session}"]
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(env))
    client = Client(
        stdio_client(server, errlog=sys.__stderr__ or sys.stderr),
        elicitation_callback=_asking(on_prompt) if on_prompt else None,
        input_required_max_rounds=_MAX_PROMPTS_PER_CALL,
        validate_tool_results=False,
    )
    stack = AsyncExitStack()
    try:
        await stack.enter_async_context(client)
    except Exception as error:
        # Run alone, it says what is wrong with its settings.
        await _run(command, env)
        raise ServerError(f"The server did not start: {error}") from error
    try:
        yield Connection(client)
    finally:
        # The caller's exception stays out of the SDK's task groups, which would wrap it.
        await stack.aclose()


async def _run(command: list[str], env: Mapping[str, str]) -> str:
    """Returns what the command wrote on stderr."""
    done = await anyio.run_process(command, input=b"\n", env=env, check=False)
    said = done.stderr.decode(errors="replace")
    if done.returncode != 0:
        raise ServerError(said.strip() or f"{command[0]} ended with status {done.returncode}.")
    return said


def _asking(on_prompt: OnPrompt) -> Callable[..., Any]:
    async def ask(context: ClientRequestContext, params: types.ElicitRequestFormParams) -> types.ElicitResult:
        fields = params.requested_schema["properties"]
        prompt = Prompt(params.message, tuple(fields["decision"]["enum"]), "remember" in fields)
        # On a thread, since it may wait for a person while other calls go on.
        answer = await anyio.to_thread.run_sync(on_prompt, prompt, abandon_on_cancel=True)
        if inspect.isawaitable(answer):
            answer = await answer
        # Not by truth value: "no", as `input` returns it, is true.
        if not isinstance(answer, bool | Answer):
            raise TypeError(f"on_prompt must return True, False or an Answer, not {answer!r}.")
        agreed = answer not in (False, Answer.NO)
        remember = {"remember": answer is Answer.YES_AND_REMEMBER} if prompt.can_remember else {}
        return types.ElicitResult(action="accept", content={"decision": prompt.choices[agreed], **remember})

    return ask
