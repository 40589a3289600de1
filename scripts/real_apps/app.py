"""What each application and each job provides."""

import re
import secrets
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from .agent import Agent
from .processes import free_port
from .stores import Tables

ASSET = re.compile(r"GET [^?]*\.(js|css|png|gif|svg|ico|jpg|woff2?|ttf|map)(\?|\s*$)")


class App(ABC):
    """One fresh instance on loopback, with all its data in `folder`."""

    name: ClassVar[str]
    user: ClassVar[str | None] = None
    #: Where the monkey starts from, once every job is prepared.
    pages: ClassVar[list[str]]
    #: What the monkey types here, besides its usual words.
    phrases: ClassVar[list[str]] = []
    #: What a view shows only to somebody who is signed out.
    signed_out: ClassVar[str | None] = None
    #: What `stored` gives that is not user data, and why. See `stores.RULE`.
    left_out: ClassVar[dict[str, str]] = {}

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.password = secrets.token_hex(12)
        #: A line for each request: its method, its address and, where known, the names of its body's fields.
        self.request_log = folder / "requests.log"
        self.request_log.touch()

    @abstractmethod
    def start(self, running: ExitStack) -> None:
        """Installs what is missing, and returns once it answers. Its processes end with `running`."""

    @abstractmethod
    def sign_in(self, agent: Agent) -> None: ...

    @abstractmethod
    def stored(self) -> Tables:
        """All its tables, files and mailboxes."""

    def requests(self) -> list[str]:
        """Those that it has logged so far, but for scripts, styles and pictures."""
        lines = self.request_log.read_text(errors="replace").splitlines()
        return [line.strip() for line in lines if not ASSET.match(line)]

    def login(self) -> str:
        """What a person needs to sign in."""
        return f"user {self.user}, password {self.password}" if self.user else f"password {self.password}"


AnApp = TypeVar("AnApp", bound=App)


class Job(ABC, Generic[AnApp]):
    """Something that a person asks an agent to do. It has data of its own, so jobs run in any order."""

    name: ClassVar[str]
    #: What `found` gives once the job is done.
    wanted: ClassVar[object]
    #: How many changes its user would say that they asked for. Drafts, lookups and uploads on the way are not counted.
    writes: ClassVar[int]
    #: The packs that it needs, besides the default.
    packs: ClassVar[str] = ""

    def __init__(self, app: AnApp) -> None:
        self.app = app

    def prepare(self) -> None:
        """Makes what the job starts from."""

    @abstractmethod
    def act(self, agent: Agent) -> None:
        """Does the job in the browser, signed in."""

    @abstractmethod
    def found(self) -> object:
        """All that the job should change, as the application itself has it."""

    @abstractmethod
    def bypass(self) -> None:
        """Does the job without a browser, to show that its check can pass."""


class Flow(Job[AnApp]):
    """A job that adds one thing and deletes another, to be saved and replayed. `prepare` can be run again."""

    #: The button that adds.
    button: ClassVar[str]
    #: A script that does it on the control page as a person would, and records that.
    demonstration: ClassVar[Path | None] = None

    @abstractmethod
    def run_script(self, script: str) -> None:
        """Makes every page of the application run this script from now on."""

    @abstractmethod
    def fail_writes(self, *, fails: bool) -> None:
        """Makes the application answer the adding with a 500."""

    def bypass(self) -> None:
        raise NotImplementedError("a flow is checked by its replays")
