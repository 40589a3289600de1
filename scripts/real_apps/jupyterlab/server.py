"""JupyterLab, with a token for its password."""

import json
from contextlib import ExitStack
from pathlib import Path

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import from_pypi
from ..processes import listens, server
from ..stores import Tables, files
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
]
CONFIG = """
def log(handler):
    with open("requests.log", "a") as file:
        print(handler.request.method, handler.request.uri, file=file)

# Its own log leaves out the requests that succeed.
c.ServerApp.tornado_settings = {
    "log_function": log,
    # Or each page load runs yarn, to see whether extensions need building.
    "page_config_data": {"buildCheck": False, "buildAvailable": False},
}
"""


class JupyterLab(App):
    name = "jupyterlab"
    pages = [
        "/lab/tree/edit-cell/rate.ipynb",
        "/lab/tree/edit-long-file/steps.py",
        "/lab/tree/rename-file",
    ]
    signed_out = "Password or token"
    left_out = {
        "settings[path=workspaces*]": "Which tabs and panels are open",
        "files[path=*.ipynb_checkpoints*]": "The copy that opening a file makes of it",
    }

    def start(self, running: ExitStack) -> None:
        programs = from_pypi("jupyterlab", VERSION)
        self.files.mkdir()
        settings = self.folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
        (self.folder / ".jupyter/jupyter_server_config.py").write_text(CONFIG)
        command = [str(programs / "jupyter-lab"), *OPTIONS, f"--port={self.port}", f"--notebook-dir={self.files}"]
        env = {"JUPYTER_TOKEN": self.password}
        running.enter_context(server(command, self.folder, lambda: listens(self.port), env))

    def sign_in(self, agent: Agent) -> None:
        # Not on to /lab, which would load the whole application only to be left.
        agent.open("/login?next=/api/status")
        agent("fill_form", fields=[{"label": "Password or token", "secret_ref": PASSWORD}], submit=True)

    def stored(self) -> Tables:
        return {"files": files(self.files), "settings": files(self.folder / ".jupyter/lab")}

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def api(self) -> Api:
        return Api(f"{self.url}/api", f"token {self.password}")
