"""JupyterLab, with a token for its password."""

import json
from contextlib import ExitStack
from pathlib import Path

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import from_pypi
from ..processes import listens, server
from ..web import Api

VERSION = "4.7.0"
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    # Or each page load runs yarn, to see whether extensions need building.
    "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False, 'buildAvailable': False}}",
]


class JupyterLab(App):
    name = "jupyterlab"

    def start(self, running: ExitStack) -> None:
        programs = from_pypi("jupyterlab", VERSION)
        self.files.mkdir()
        settings = self.folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
        command = [str(programs / "jupyter-lab"), *OPTIONS, f"--port={self.port}", f"--notebook-dir={self.files}"]
        env = {"JUPYTER_TOKEN": self.password}
        running.enter_context(server(command, self.folder, lambda: listens(self.port), env))

    def sign_in(self, agent: Agent) -> None:
        # Not on to /lab, which would load the whole application only to be left.
        agent.open("/login?next=/api/status")
        agent("fill_form", fields=[{"label": "Password or token", "secret_ref": PASSWORD}], submit=True)

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def api(self) -> Api:
        return Api(f"{self.url}/api", f"token {self.password}")
