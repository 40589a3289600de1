"""What each application and each job provides."""

import secrets
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from .agent import Agent
from .processes import free_port


class App(ABC):
    """One fresh instance on loopback, with all its data in `folder`."""

    name: ClassVar[str]
    user: ClassVar[str | None] = None

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.password = secrets.token_hex(12)

    @abstractmethod
    def start(self, running: ExitStack) -> None:
        """Installs what is missing, and returns once it answers. Its processes end with `running`."""

    @abstractmethod
    def sign_in(self, agent: Agent) -> None: ...

    def login(self) -> str:
        """What a person needs to sign in."""
        return f"user {self.user}, password {self.password}" if self.user else f"password {self.password}"


AnApp = TypeVar("AnApp", bound=App)


class Job(ABC, Generic[AnApp]):
    """Something that a person asks an agent to do. It has data of its own, so jobs run in any order."""

    name: ClassVar[str]
    #: What `found` gives once the job is done.
    wanted: ClassVar[object]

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

    @abstractmethod
    def run_script(self, script: str) -> None:
        """Makes every page of the application run this script from now on."""

    @abstractmethod
    def fail_writes(self, *, fails: bool) -> None:
        """Makes the application answer the adding with a 500."""

    def bypass(self) -> None:
        raise NotImplementedError("a flow is checked by its replays")
