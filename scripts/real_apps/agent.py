"""Porthole as a job uses it, with a record of what that cost."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .mcp import Client

#: The `secret_ref` of the application's password.
PASSWORD = "APP"
SELECTOR = re.compile(r'"(css|xpath)"')
WAIT_MS = 60_000


class StuckError(Exception):
    """Porthole refused a call, or did not show what the job needs next."""


@dataclass(frozen=True)
class Porthole:
    """Which one to run, and how much of the talk with it to print."""

    binary: Path
    verbose: bool = False
    shows_prompts: bool = False


@dataclass
class Usage:
    results: list[str] = field(default_factory=list)
    prompts: int = 0


@dataclass(frozen=True)
class Result:
    text: str

    def ref(self, role: str, words: str = "") -> str:
        """The ref of the first control of that role whose line holds the words. For one that has no name."""
        for line in self.text.splitlines():
            if words in line and (found := re.match(rf"[+~ ]*([a-z]+\d+) {role}\b", line)):
                return found[1]
        raise StuckError(f"no {role} with {words!r} in:\n{self.text}")

    def must_show(self, words: str) -> None:
        """For what an agent would have to read before it could go on."""
        if words not in self.text:
            raise StuckError(f"no {words!r} in:\n{self.text}")


def named(role: str, name: str, **narrowing: object) -> dict[str, object]:
    return {"role": role, "name": name, **narrowing}


def by_name(values: Mapping[str, object]) -> list[dict[str, object]]:
    """The `fields` of `fill_form`."""
    return [{"name": name, "value": value} for name, value in values.items()]


class Agent:
    """Call it with a tool's name and arguments. It has the default tools and acting, so no script can be run."""

    def __init__(self, porthole: Porthole, origin: str, password: str, state: Path, **more: str) -> None:
        """`more` has further settings."""
        self.usage = Usage()
        #: What the person answers to each prompt.
        self.allows = True
        self._origin = origin
        self._porthole = porthole
        self._files = state / "files"
        self._files.mkdir(parents=True, exist_ok=True)
        settings = {
            "ALLOW_ACTING": "on",
            "ALLOW_ORIGINS": origin,
            "ALLOWED_ROOTS": str(self._files),
            "AUTO_INSTALL": "off",
            "CREDENTIAL_INJECTION": "on",
            "PROXY": "off",
            f"SECRET_{PASSWORD}": password,
            f"SECRET_{PASSWORD}_ORIGIN": origin,
            "STATE_DIR": str(state),
            "UPDATE_CHECK": "off",
        } | more
        env = {f"PORTHOLE_{name}": value for name, value in settings.items() if value}
        self._client = Client(porthole.binary, env, self._decide)

    def __call__(self, tool: str, /, **arguments: object) -> Result:
        call = f"{tool} {json.dumps(arguments, ensure_ascii=False)}"
        assert not SELECTOR.search(call), f"a job may use no selector: {call}"
        self._say(f"> {call}")
        prompts = self.usage.prompts
        result = self._client.request("tools/call", name=tool, arguments=arguments)
        text = "\n".join(block.get("text", "") for block in result["content"])
        self.usage.results.append(text)
        self._say(f"{text}\n")
        # The prompt may have been for a write in the background, so the job goes on to try its own.
        was_declined = not self.allows and self.usage.prompts > prompts
        if result.get("isError") and not was_declined:
            raise StuckError(f"{call}\n{text}")
        return Result(text)

    def open(self, path: str) -> Result:
        return self("navigate", url=self._origin + path)

    def read(self, path: str) -> Result:
        return self("navigate", url=self._origin + path, read=True)

    def click(self, role: str, name: str, **narrowing: object) -> Result:
        return self("click", location=named(role, name, **narrowing))

    def wait_for(self, what: str | dict[str, object]) -> Result:
        """Waits for a text or a location to show."""
        if isinstance(what, str):
            return self("wait_for", condition="text", value=what, timeout_ms=WAIT_MS)
        return self("wait_for", condition="visible", location=what, timeout_ms=WAIT_MS)

    def file(self, name: str, content: bytes) -> str:
        """Makes a file that Porthole may upload, and gives its path."""
        (self._files / name).write_bytes(content)
        return str(self._files / name)

    def close(self) -> None:
        self._client.close()

    def _decide(self, prompt: str) -> bool:
        self.usage.prompts += 1
        if self._porthole.verbose or self._porthole.shows_prompts:
            lines = [*prompt.splitlines(), "Allowed." if self.allows else "Declined."]
            print("\n".join(f"? {line}" for line in lines), end="\n\n", flush=True)
        return self.allows

    def _say(self, text: str) -> None:
        if self._porthole.verbose:
            print(text, flush=True)
