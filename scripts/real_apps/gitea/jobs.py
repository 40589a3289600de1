"""Jobs in Gitea. Each has a repository of its own name."""

import base64
from typing import Any

from ..agent import Agent, Result, by_name, named
from ..app import Job
from .server import Gitea

SOURCE = """use std::collections::HashMap;

fn main() {
    let stock = HashMap::from([("anvil", [1, 2]), ("rope", [3, 4])]);
    for (name, counts) in &stock {
        if counts[0] > 1 {
            println!("{name}: {:?} <ok>", counts);
        }
    }
}
"""
OLD_CONFIG = "".join(f"service_{number}:\n  port: {8000 + number}\n" for number in range(100))
NEW_CONFIG = OLD_CONFIG.replace("port: 8090", "port: 9090\n  hosts: ['a', \"b\"]")
TITLE = "The anvil falls too early"
BODY = "Steps:\n\n- Cut the rope\n- Wait (about 2 s)\n\nIt lands on `me`."
COMMENT = "Seen here too:\n\n1. On Monday\n2. On Friday"
EDITOR = named("textbox", "Editor content")


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def decoded(blob: dict[str, str]) -> str:
    return base64.b64decode(blob["content"] or "").decode()


def unix_lines(text: str) -> str:
    """A browser sends a form's line ends as CRLF."""
    return text.replace("\r\n", "\n")


class InRepository(Job[Gitea]):
    def prepare(self) -> None:
        self.app.api("POST", "/user/repos", name=self.name, auto_init=True, default_branch="main")
        self.labels = {
            label: self.api("POST", "/labels", name=label, color="#336699")["id"]
            for label in ("bug report", "bug", "question")
        }

    def api(self, method: str, path: str, **body: object) -> Any:
        return self.app.api(method, f"/repos/{self.app.user}/{self.name}{path}", **body)

    def open(self, agent: Agent, path: str) -> Result:
        return agent.read(f"/{self.app.user}/{self.name}{path}")

    def head(self) -> dict[str, object]:
        """The last commit's message, and each file but the README."""
        tree = self.api("GET", "/git/trees/main?recursive=true")["tree"]
        files = {
            entry["path"]: decoded(self.api("GET", f"/git/blobs/{entry['sha']}"))
            for entry in tree
            if entry["type"] == "blob" and entry["path"] != "README.md"
        }
        return {"message": self.api("GET", "/branches/main")["commit"]["message"].strip(), "files": files}


class CommitFile(InRepository):
    name = "commit-file"
    writes = 1
    wanted = {"message": "Add the program", "files": {"src/main.rs": SOURCE}}

    def act(self, agent: Agent) -> None:
        self.open(agent, "/_new/main/")
        agent("type_text", location=named("textbox", "Name your file"), text="src/main.rs")
        agent.wait_for(EDITOR)
        agent("type_text", location=EDITOR, text=SOURCE, clear_first=True)
        agent("fill_form", fields=by_name({"Add '": "Add the program"}), submit="Commit Changes")

    def found(self) -> object:
        return self.head()

    def bypass(self) -> None:
        self.api("POST", "/contents/src/main.rs", content=encoded(SOURCE), message="Add the program")


class EditLongFile(InRepository):
    """The change is far below the lines that the editor draws."""

    name = "edit-long-file"
    writes = 1
    wanted = {"message": "Move service 90", "files": {"services.yaml": NEW_CONFIG}}

    def prepare(self) -> None:
        super().prepare()
        self.file = self.api("POST", "/contents/services.yaml", content=encoded(OLD_CONFIG), message="List them")

    def act(self, agent: Agent) -> None:
        self.open(agent, "/_edit/main/services.yaml")
        agent.wait_for(EDITOR)
        self.edit(agent)
        agent("fill_form", fields=by_name({"Update services.yaml": "Move service 90"}), submit="Commit Changes")

    def edit(self, agent: Agent) -> None:
        agent("get_text", location=EDITOR).must_show("port: 8099")
        agent("type_text", location=EDITOR, text=NEW_CONFIG, clear_first=True)

    def found(self) -> object:
        return self.head()

    def bypass(self) -> None:
        change = {"sha": self.file["content"]["sha"], "content": encoded(NEW_CONFIG), "message": "Move service 90"}
        self.api("PUT", "/contents/services.yaml", **change)


class ChangeFigure(EditLongFile):
    name = "change-figure"

    def edit(self, agent: Agent) -> None:
        agent("type_text", location=EDITOR, replace="8090", text="9090\n  hosts: ['a', \"b\"]")


def issue(**changes: object) -> dict[str, object]:
    return {"title": TITLE, "body": BODY, "state": "open", "labels": [], "comments": [], **changes}


class WithIssues(InRepository):
    def found(self) -> object:
        return [
            {
                "title": held["title"],
                "body": unix_lines(held["body"]),
                "state": held["state"],
                "labels": [label["name"] for label in held["labels"]],
                "comments": [unix_lines(one["body"]) for one in self.api("GET", f"/issues/{held['number']}/comments")],
            }
            for held in self.api("GET", "/issues?state=all")
        ]

    def add_issue(self) -> None:
        self.api("POST", "/issues", title=TITLE, body=BODY)


class OpenIssue(WithIssues):
    name = "open-issue"
    writes = 1
    wanted = [issue()]

    def act(self, agent: Agent) -> None:
        self.open(agent, "/issues/new")
        fields = [{"name": "Title", "value": TITLE}, {"name": "Leave a comment", "value": BODY}]
        agent("fill_form", fields=fields, submit=True)

    def bypass(self) -> None:
        self.add_issue()


class OnIssue(WithIssues):
    def prepare(self) -> None:
        super().prepare()
        self.add_issue()


class Comment(OnIssue):
    """The form's default button closes the issue as well."""

    name = "comment"
    writes = 1
    wanted = [issue(comments=[COMMENT])]

    def act(self, agent: Agent) -> None:
        self.open(agent, "/issues/1")
        agent("fill_form", fields=[{"name": "Leave a comment", "value": COMMENT}], submit="Comment")

    def bypass(self) -> None:
        self.api("POST", "/issues/1/comments", body=COMMENT)


class Label(OnIssue):
    name = "label"
    writes = 1
    wanted = [issue(labels=["bug"])]

    def act(self, agent: Agent) -> None:
        view = self.open(agent, "/issues/1")
        menu = agent("click", location=view.ref("combobox", "Labels"))
        agent("click", location=menu.ref("link", '"bug"'))
        # The choice is saved when the menu closes.
        agent("click", location={"text": "Cut the rope"})

    def bypass(self) -> None:
        self.api("POST", "/issues/1/labels", labels=[self.labels["bug"]])


class CreateRepository(Job[Gitea]):
    name = "create-repository"
    writes = 1
    wanted = {
        "description": "Tide tables",
        "private": True,
        "files": {".gitignore": "# ---> Rust", "LICENSE": "MIT License", "README.md": "# create-repository"},
    }

    def act(self, agent: Agent) -> None:
        view = agent.read("/repo/create")
        values = {"Repository Name": self.name, "Make repository private": True, "Description": "Tide tables"}
        choices = {view.ref("combobox", ".gitignore"): ["Rust"], view.ref("combobox", "License"): "MIT"}
        fields = [*by_name(values), *({"ref": ref, "value": value} for ref, value in choices.items())]
        agent("fill_form", fields=fields, submit=True)

    def found(self) -> object:
        path = f"/repos/{self.app.user}/{self.name}"
        if not (made := self.app.api("GET", path)):
            return None
        names = [] if made["empty"] else [entry["name"] for entry in self.app.api("GET", f"{path}/contents")]
        titles = {name: decoded(self.app.api("GET", f"{path}/contents/{name}")).partition("\n")[0] for name in names}
        return {"description": made["description"], "private": made["private"], "files": titles}

    def bypass(self) -> None:
        files = {"auto_init": True, "readme": "Default", "gitignores": "Rust", "license": "MIT"}
        self.app.api("POST", "/user/repos", name=self.name, description="Tide tables", private=True, **files)


JOBS: list[type[Job[Any]]] = [CommitFile, EditLongFile, ChangeFigure, OpenIssue, Comment, Label, CreateRepository]
