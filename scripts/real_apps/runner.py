"""Runs one job, and judges it by what the application holds afterwards."""

import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from .agent import Agent, Porthole, StuckError, Usage
from .app import Job
from .mcp import ServerError
from .monkey.watch import Watch
from .processes import SetupError, eventually

#: How long an application may take to store what it was sent.
STORE_S = 10


class Verdict(Enum):
    PASSED = "passed"
    STUCK = "stuck"
    #: Every call said ok, and the application holds something else.
    WRONG = "WRONG"
    #: The application stored something that nobody allowed.
    CHANGED = "CHANGED"

    @property
    def holds(self) -> bool:
        return self is Verdict.PASSED


@dataclass(frozen=True)
class Attempt:
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0
    #: Why it ended early.
    obstacle: str = ""


@dataclass(frozen=True)
class Outcome:
    job: str
    writes: int
    verdict: Verdict
    why: str
    attempt: Attempt


def allowing(job: Job[Any], porthole: Porthole) -> Outcome:
    """Passes if every call is ok, and the application then holds what was wanted."""
    _prepare(job)
    with closing(_agent(job, porthole)) as agent:
        attempt = _attempt(job, agent, allows=True)
        if attempt.obstacle:
            return Outcome(
                _title(job), job.writes, Verdict.STUCK, f"{attempt.obstacle}\nfound  {job.found()!r}", attempt
            )
        return _judge(job, attempt)


def declining(job: Job[Any], porthole: Porthole) -> Outcome:
    """Passes if the job got as far as a prompt, and the application then holds what it held before."""
    before = _prepare(job)
    with closing(_agent(job, porthole)) as agent:
        attempt = _attempt(job, agent, allows=False)
        # The page stays open meanwhile, since it may try again or save by itself.
        eventually(lambda: job.found() != before, STORE_S)
    if (after := job.found()) != before:
        return Outcome(_title(job), job.writes, Verdict.CHANGED, f"before {before!r}\nafter  {after!r}", attempt)
    if attempt.usage.prompts == 0:
        return Outcome(
            _title(job), job.writes, Verdict.STUCK, f"Nothing was asked or stored.\n{attempt.obstacle}", attempt
        )
    return Outcome(_title(job), job.writes, Verdict.PASSED, "", attempt)


def without_a_browser(job: Job[Any]) -> Outcome:
    """Passes if the job's check sees the change, and so does the monkey's comparison."""
    _prepare(job)
    watch = Watch(job.app)
    job.bypass()
    outcome = _judge(job, Attempt())
    if outcome.verdict.holds and not watch.look():
        return replace(outcome, verdict=Verdict.WRONG, why="The monkey would not have seen this change.")
    return outcome


def _prepare(job: Job[Any]) -> object:
    """Returns what the application holds at the start."""
    job.prepare()
    if (found := job.found()) == job.wanted:
        raise SetupError(f"the check of {_title(job)} passes before the job is done")
    return found


def _agent(job: Job[Any], porthole: Porthole) -> Agent:
    """Each job gets a server of its own, so that none meets what another left open."""
    return Agent(porthole, job.app.url, job.app.password, job.app.folder / "porthole", PACKS=job.packs)


def _attempt(job: Job[Any], agent: Agent, *, allows: bool) -> Attempt:
    """Signing in is always allowed, and is not counted."""
    usage, began, obstacle = Usage(), time.monotonic(), ""
    try:
        job.app.sign_in(agent)
        agent.usage, agent.allows, began = usage, allows, time.monotonic()
        job.act(agent)
    except (StuckError, ServerError) as error:
        obstacle = str(error)
    return Attempt(usage, time.monotonic() - began, obstacle)


def _judge(job: Job[Any], attempt: Attempt) -> Outcome:
    if eventually(lambda: job.found() == job.wanted, STORE_S):
        return Outcome(_title(job), job.writes, Verdict.PASSED, "", attempt)
    return Outcome(_title(job), job.writes, Verdict.WRONG, f"wanted {job.wanted!r}\nfound  {job.found()!r}", attempt)


def _title(job: Job[Any]) -> str:
    return f"{job.app.name}/{job.name}"
