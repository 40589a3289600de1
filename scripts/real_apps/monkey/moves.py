"""Chooses a random call from what a view shows."""

import re
from dataclasses import dataclass
from random import Random

from ..app import App

CONTROL = re.compile(r"^[+~ ]*(?P<ref>[a-z\d]*e\d+) (?P<role>[a-z]+)\b(?P<rest>.*)", re.MULTILINE)
MODAL = re.compile(r"^( *)r\d+ (?:alert)?dialog\b.* modal\b.*(?P<inside>(?:\n\1 .*)+)", re.MULTILINE)
FIELDS = {"textbox", "searchbox", "spinbutton"}
# None is a command or an address, since a terminal or a webhook's form may get them.
WORDS = ["anvil", "Harbour fees", "42", "0", "Åse's rope", "2031-04-05"]
KEYS = [
    "Enter",
    "Escape",
    "Tab",
    "Space",
    "Delete",
    "ArrowDown",
    "ControlOrMeta+s",
    "ControlOrMeta+Enter",
    "Shift+Enter",
]
#: How often each kind of move is made, where the page allows it.
WEIGHTS = {"press": 30, "follow": 18, "type": 18, "select": 8, "key": 10, "open": 10, "history": 6}


@dataclass(frozen=True)
class Move:
    tool: str
    arguments: dict[str, object]
    #: The line of the view that it acts on.
    target: str = ""

    def __str__(self) -> str:
        arguments = " ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{self.tool} {arguments}" + (f" on {self.target[:120]}" if self.target else "")


def choose(random: Random, app: App, result: str, view: str) -> Move:
    """`result` is the last move's, and `view` the page after it."""
    if '"reason":"dialog"' in view.partition("\n")[0]:
        return _at_dialog(random, result, view)
    if modal := MODAL.search(view):
        view = modal["inside"]
    elif '"reason":"covered"' in result.partition("\n")[0]:
        return Move("press_keys", {"keys": "Escape"}) if random.random() < 0.5 else _open(random, app)
    controls: dict[str, list[re.Match[str]]] = {}
    for control in CONTROL.finditer(view):
        if not re.search(r" disabled\b", control["rest"]):
            controls.setdefault(_kind(control["role"]), []).append(control)
    kinds = [kind for kind in WEIGHTS if kind in controls or kind in ("key", "open", "history")]
    kind = random.choices(kinds, [WEIGHTS[kind] for kind in kinds])[0] if controls else "open"
    if kind == "open":
        return _open(random, app)
    if kind == "history":
        return Move("navigate", {"action": random.choice(["back", "reload"])})
    if kind == "key":
        return Move("press_keys", {"keys": random.choice(KEYS)})
    return _on(random, app, kind, random.choice(controls[kind]))


def _open(random: Random, app: App) -> Move:
    return Move("navigate", {"url": app.url + random.choice(app.pages)})


def _at_dialog(random: Random, result: str, view: str) -> Move:
    # Accepting is declined, so a page with unsaved changes could otherwise never be left.
    if "beforeunload dialog" in view:
        return Move("manage_tabs", {"action": "close"})
    was_declined = '"reason":"declined"' in result.partition("\n")[0]
    return Move("handle_dialog", {"action": "dismiss" if was_declined or random.random() < 0.2 else "accept"})


def _kind(role: str) -> str:
    """Links are a kind of their own, or there would be few clicks on anything else."""
    return (
        "type" if role in FIELDS else {"link": "follow", "combobox": "select", "listbox": "select"}.get(role, "press")
    )


def _on(random: Random, app: App, kind: str, control: re.Match[str]) -> Move:
    at, line = {"location": control["ref"]}, control[0].strip()
    if kind == "type":
        how = {"clear_first": random.random() < 0.5, "press_enter": random.random() < 0.3}
        return Move("type_text", {**at, "text": random.choice(WORDS + app.phrases * 2), **how}, line)
    if kind == "select":
        # A view does not list every option, and the keys reach them all.
        return Move(
            "press_keys", {**at, "keys": random.choice(["ArrowDown", "ArrowUp", "End", "ArrowDown Enter"])}, line
        )
    ways: list[dict[str, object]] = [{}, {"click_count": 2}, {"button": "right"}]
    return Move("click", at | random.choices(ways, [18, 1, 1])[0], line)
