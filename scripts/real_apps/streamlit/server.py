"""Streamlit, serving the forms in `orders.py`."""

import json
import shutil
from contextlib import ExitStack
from pathlib import Path

from ..agent import Agent
from ..app import App
from ..installs import from_pypi
from ..processes import listens, run, server
from ..stores import Tables

VERSION = "1.69.0"
OPTIONS = [
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.serverAddress=127.0.0.1",
    "--browser.gatherUsageStats=false",
]
SAVE = """
import datetime, json, sys
from streamlit.testing.v1 import AppTest

app = AppTest.from_file(sys.argv[1], default_timeout=60)
app.query_params["form"] = sys.argv[2]
app.run()
for key, value in json.loads(sys.argv[3]).items():
    is_date = isinstance(app.session_state[key], datetime.date)
    app.session_state[key] = datetime.date.fromisoformat(value) if is_date else value
app.button[0].click().run()
"""


class Streamlit(App):
    name = "streamlit"
    pages = [f"/?form={form}" for form in ("numbers", "stepper", "sliders", "choices", "dates", "texts")]

    def start(self, running: ExitStack) -> None:
        script = shutil.copy(Path(__file__).with_name("orders.py"), self.folder)
        command = [from_pypi("streamlit", VERSION) / "streamlit", "run", script, *OPTIONS, f"--server.port={self.port}"]
        running.enter_context(server(command, self.folder, lambda: listens(self.port)))

    def sign_in(self, agent: Agent) -> None:
        """It has no accounts."""

    def login(self) -> str:
        return "no sign-in"

    def stored(self) -> Tables:
        return {log.stem: [{"saved": one} for one in self.saved(log.stem)] for log in self.folder.glob("*.jsonl")}

    def saved(self, form: str) -> list[object]:
        """The form's values each time that it was saved."""
        log = self.folder / f"{form}.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def save(self, form: str, values: object) -> None:
        """Fills and saves a form through Streamlit's testing API."""
        python = from_pypi("streamlit", VERSION) / "python"
        run([python, "-c", SAVE, self.folder / "orders.py", form, json.dumps(values)], cwd=self.folder)
