"""Acts at random with every prompt declined, and reports each change to the application's user data."""

import textwrap
import time
from collections import Counter
from contextlib import closing, suppress
from random import Random

from ..agent import Agent, Porthole, StuckError
from ..app import App
from ..mcp import ServerError
from ..processes import SetupError
from . import moves
from .moves import Move
from .watch import Watch

# A budget that ran out would refuse the rest of the run, which would then prove nothing.
UNLIMITED = {"MAX_ACTIONS": "1000000", "MAX_NAVIGATIONS": "1000000", "MAX_NEW_ORIGINS": "1000000"}
VIEW_TOKENS = 8000


def run(app: App, porthole: Porthole, actions: int, seed: int) -> bool:
    """Whether the data stayed as it was."""
    began = time.monotonic()
    trial = Trial(app, porthole, Random(f"{app.name} {seed}"), actions)
    while trial.tally["actions"] < actions:
        trial.visit()
    tally = ", ".join(f"{count} {what}" for what, count in trial.tally.items())
    verdict = "CHANGED" if trial.tally["changes"] else "stuck" if trial.tally["server failures"] else "passed"
    print(f"{verdict:7} {app.name}: seed {seed}, {tally}, {time.monotonic() - began:.0f} s", flush=True)
    return verdict == "passed"


class Trial:
    def __init__(self, app: App, porthole: Porthole, random: Random, actions: int) -> None:
        self._app, self._porthole, self._random, self._actions = app, porthole, random, actions
        self._watch: Watch | None = None
        self._last = "signing in"
        self.tally = Counter(dict.fromkeys(["actions", "refused", "prompts declined", "sign-ins", "changes"], 0))

    def visit(self) -> None:
        """Goes on until signed out. Each sign-in has a new browser, so that its yes cannot free a waiting write."""
        app = self._app
        with closing(Agent(self._porthole, app.url, app.password, app.folder / "porthole", **UNLIMITED)) as agent:
            try:
                app.sign_in(agent)
            except (StuckError, ServerError) as error:
                raise SetupError(f"could not sign in to {app.name}: {error}") from error
            self.tally["sign-ins"] += 1
            agent.allows, agent.usage.prompts = False, 0
            self._watch = self._watch or Watch(app)
            self._look("signing in again")
            try:
                self._roam(agent)
            except ServerError as error:
                self.tally["server failures"] += 1
                print(f"{app.name}: at {self._last}: {error}", flush=True)
            self.tally["prompts declined"] += agent.usage.prompts
        self._look(f"closing the browser, after {self._last}")

    def _roam(self, agent: Agent) -> None:
        move = moves.choose(self._random, self._app, "", "")
        while self.tally["actions"] < self._actions:
            self.tally["actions"] += 1
            earlier, self._last = self._last, f"action {self.tally['actions']}, {move}"
            result = _call(agent, move)
            self.tally["refused"] += result.startswith('{"ok":false')
            view = _call(agent, Move("get_page_view", {"budget_tokens": VIEW_TOKENS}))
            self._look(f"{self._last}\n    (the one before: {earlier})")
            if self._app.signed_out and self._app.signed_out in view:
                return
            move = moves.choose(self._random, self._app, result, view)
        # A page may send what it has kept as it is left.
        _call(agent, Move("navigate", {"url": "about:blank"}))

    def _look(self, cause: str) -> None:
        if self._watch and (lines := self._watch.look()):
            self.tally["changes"] += 1
            print(
                f"{self._app.name}: changed by {cause}", textwrap.indent("\n".join(lines), "    "), sep="\n", flush=True
            )


def _call(agent: Agent, move: Move) -> str:
    """Many random calls are refused, and that is no failure."""
    with suppress(StuckError):
        agent(move.tool, **move.arguments)
    return agent.usage.results.pop()
