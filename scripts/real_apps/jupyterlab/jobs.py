"""Jobs in JupyterLab. Each has a folder and a workspace of its own name."""

import json
from pathlib import Path
from typing import Any, ClassVar

from ..agent import Agent, named
from ..app import Job
from .server import JupyterLab

CODE = """def total(prices):
    amount = 0
    for name, price in prices.items():
        amount += price
    return amount

print(total({"anvil": 120, 'rope': (3 + 4)}))"""
NOTES = "# Findings\n\n- Anvils are *heavy*\n- Rope is [cheap](#prices)"
OLD_SCRIPT = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(100))
NEW_SCRIPT = OLD_SCRIPT.replace("    return 90\n", "    if True:\n        return [9, '0']\n")


def editor(nth: int = 0) -> dict[str, object]:
    """Neither a cell's editor nor a file's has a name."""
    return {"role": "textbox", "within": named("main", "Main Content"), "nth": nth}


def cell(source: str, printed: str = "", kind: str = "code") -> dict[str, str]:
    return {"kind": kind, "source": source, "printed": printed}


def content(file: Path) -> object:
    """A notebook's cells but the empty ones, or another file's text."""
    if file.suffix != ".ipynb":
        return file.read_text()
    return [
        cell("".join(one["source"]), "".join(printed(output) for output in one.get("outputs", [])), one["cell_type"])
        for one in json.loads(file.read_text())["cells"]
        if one["source"]
    ]


def printed(output: dict[str, Any]) -> str:
    return "".join(output.get("text") or output.get("ename", ""))


def notebook(cells: list[dict[str, str]]) -> dict[str, object]:
    def stored(number: int, one: dict[str, str]) -> dict[str, object]:
        outputs = [{"output_type": "stream", "name": "stdout", "text": one["printed"]}] if one["printed"] else []
        run = {"outputs": outputs, "execution_count": None} if one["kind"] == "code" else {}
        return {"id": f"cell-{number}", "cell_type": one["kind"], "source": one["source"], "metadata": {}, **run}

    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "cells": [stored(number, one) for number, one in enumerate(cells)],
    }


class InFolder(Job[JupyterLab]):
    #: The folder's files at the start and at the end, by name.
    given: ClassVar[dict[str, Any]]
    wanted: ClassVar[dict[str, Any]]

    def prepare(self) -> None:
        self.app.api("PUT", f"/contents/{self.name}", type="directory")
        self.store(self.given)

    def found(self) -> object:
        return {file.name: content(file) for file in (self.app.files / self.name).iterdir() if file.is_file()}

    def bypass(self) -> None:
        for name in self.given:
            self.app.api("DELETE", f"/contents/{self.name}/{name}")
        self.store(self.wanted)

    def store(self, files: dict[str, Any]) -> None:
        for name, held in files.items():
            if isinstance(held, str):
                self.app.api("PUT", f"/contents/{self.name}/{name}", type="file", format="text", content=held)
            else:
                self.app.api("PUT", f"/contents/{self.name}/{name}", type="notebook", content=notebook(held))

    def open(self, agent: Agent, file: str, ready: str | dict[str, object]) -> None:
        agent.open(f"/lab/workspaces/{self.name}/tree/{self.name}/{file}")
        agent.wait_for(ready)
        agent("get_page_view")


def save(agent: Agent) -> None:
    agent("press_keys", keys="ControlOrMeta+s")


class RunNotebook(InFolder):
    name = "run-notebook"
    writes = 2
    given = {"sums.ipynb": []}
    wanted = {"sums.ipynb": [cell(CODE, "127\n")]}

    def act(self, agent: Agent) -> None:
        self.open(agent, "sums.ipynb", "| Idle")
        agent("type_text", location=editor(), text=CODE)
        agent.click("button", "Run this cell and advance")
        agent.wait_for("127")
        agent.click("button", "Save and create checkpoint")


class EditCell(InFolder):
    """The cell is one of three alike, and the run is started from a menu."""

    name = "edit-cell"
    writes = 2
    given = {"rate.ipynb": [cell("hours = 8"), cell("rate = 10"), cell("print(hours * rate)")]}
    wanted = {"rate.ipynb": [cell("hours = 8"), cell("rate = 12.50"), cell("print(hours * rate)", "100.0\n")]}

    def act(self, agent: Agent) -> None:
        self.open(agent, "rate.ipynb", "| Idle")
        agent("type_text", location=editor(1), text="rate = 12.50", clear_first=True)
        agent.click("menuitem", "Run")
        agent.click("menuitemcheckbox", "Run All Cells")
        agent.wait_for("100.0")
        save(agent)


class AddMarkdown(InFolder):
    name = "add-markdown"
    writes = 1
    given = {"notes.ipynb": [cell("anvils = 3")]}
    wanted = {"notes.ipynb": [cell("anvils = 3"), cell(NOTES, kind="markdown")]}

    def act(self, agent: Agent) -> None:
        self.open(agent, "notes.ipynb", "| Idle")
        agent.click("button", "Insert a cell below", nth=0)
        agent("fill_form", fields=[{"name": "Cell type", "value": "Markdown"}])
        agent("type_text", location=editor(1), text=NOTES)
        save(agent)


class EditLongFile(InFolder):
    """The change is far below the lines that the editor draws."""

    name = "edit-long-file"
    writes = 1
    given = {"steps.py": OLD_SCRIPT}
    wanted = {"steps.py": NEW_SCRIPT}

    def act(self, agent: Agent) -> None:
        # The editor shows before its file has come.
        self.open(agent, "steps.py", "step_0")
        agent("get_text", location=editor()).must_show("return 99")
        agent("type_text", location=editor(), text=NEW_SCRIPT, clear_first=True)
        save(agent)


class RenameFile(InFolder):
    name = "rename-file"
    writes = 1
    given = {"data-1.csv": "one", "data-2.csv": "two"}
    wanted = {"data-1.csv": "one", "prices.csv": "two"}

    def act(self, agent: Agent) -> None:
        self.open(agent, "", "data-2.csv")
        agent("click", location={"text": "data-2.csv"}, button="right")
        agent.click("menuitem", "Rename")
        agent("type_text", text="prices.csv", clear_first=True, press_enter=True)


JOBS: list[type[Job[Any]]] = [RunNotebook, EditCell, AddMarkdown, EditLongFile, RenameFile]
