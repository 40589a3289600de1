"""Gitea on SQLite."""

import base64
import getpass
import os
from contextlib import ExitStack

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import from_conda_forge
from ..processes import listens, run, server
from ..web import Api

VERSION = "1.25.5"
CONFIG = """
RUN_USER = {system_user}
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[migrations]
ALLOWED_DOMAINS = invalid
[actions]
ENABLED = false
"""


class Gitea(App):
    name = "gitea"
    user = "kim"

    def start(self, running: ExitStack) -> None:
        programs = from_conda_forge("gitea", VERSION)
        config = self.folder / "app.ini"
        config.write_text(CONFIG.format(system_user=getpass.getuser(), folder=self.folder, port=self.port))
        gitea = [str(programs / "gitea"), "--config", str(config)]
        env = {"HOME": str(self.folder), "USER": getpass.getuser(), "PATH": f"{programs}:{os.environ['PATH']}"}
        run([*gitea, "migrate"], env=env)
        account = [f"--username={self.user}", f"--password={self.password}", "--email=kim@example.com"]
        run([*gitea, "admin", "user", "create", *account, "--must-change-password=false"], env=env)
        running.enter_context(server([*gitea, "web"], self.folder, lambda: listens(self.port), env))

    def sign_in(self, agent: Agent) -> None:
        agent.open("/user/login")
        fields = [{"label": "Username", "value": self.user}, {"label": "Password", "secret_ref": PASSWORD}]
        agent("fill_form", fields=fields, submit=True)

    @property
    def api(self) -> Api:
        return Api(f"{self.url}/api/v1", f"Basic {base64.b64encode(f'{self.user}:{self.password}'.encode()).decode()}")
