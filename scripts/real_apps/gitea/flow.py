"""A flow in Gitea: it adds a label, and deletes another."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from ..agent import Agent, by_name
from ..app import Flow
from .server import Gitea

REPOSITORY = "/repos/kim/flow"


class BreakableGitea(Gitea):
    def start(self, running: ExitStack) -> None:
        # Templates are read once, and public files on each request.
        templates = self.folder / "custom/templates/custom"
        templates.mkdir(parents=True)
        (templates / "footer.tmpl").write_text('<script src="/assets/extra.js"></script>')
        (self.folder / "custom/public/assets").mkdir(parents=True)
        (self.folder / "custom/public/assets/extra.js").write_text(";")
        super().start(running)


class Labels(Flow[Gitea]):
    name = "labels"
    button = "Save"
    demonstration = Path(__file__).with_name("demonstration.ts")
    wanted = ["fresh", "kept"]

    def prepare(self) -> None:
        if not self.app.api("GET", REPOSITORY):
            self.app.api("POST", "/user/repos", name="flow")
        for label in self.app.api("GET", f"{REPOSITORY}/labels"):
            self.app.api("DELETE", f"{REPOSITORY}/labels/{label['id']}")
        for name in ("kept", "stale"):
            self.app.api("POST", f"{REPOSITORY}/labels", name=name, color="#336699")

    def act(self, agent: Agent) -> None:
        agent.open("/kim/flow/labels")
        agent.click("button", "New Label")
        agent("fill_form", fields=by_name({"#c320f6": "#336699", "Label name": "fresh"}))
        agent.click("button", self.button)
        agent.wait_for("3 labels")
        agent.click("link", "Delete", within={"role": "listitem", "text": "stale"})
        agent.click("button", "Confirm")
        agent.wait_for("The label has been deleted")

    def found(self) -> object:
        return sorted(label["name"] for label in self.app.api("GET", f"{REPOSITORY}/labels"))

    def run_script(self, script: str) -> None:
        (self.app.folder / "custom/public/assets/extra.js").write_text(f"{script};")

    def fail_writes(self, *, fails: bool) -> None:
        trigger = "before insert on label when new.name = 'fresh' begin select raise(abort, 'disk full'); end"
        with closing(sqlite3.connect(self.app.folder / "data/gitea.db")) as database:
            database.executescript(f"create trigger broken {trigger}" if fails else "drop trigger if exists broken")
