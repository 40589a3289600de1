"""Gitea on SQLite."""

import getpass
import os
from contextlib import ExitStack

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import from_conda_forge
from ..processes import listens, run, server
from ..stores import Tables, files, sqlite_tables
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
[log]
logger.access.MODE = requests
ACCESS_LOG_TEMPLATE = {{{{.Ctx.Req.Method}}}} {{{{.Ctx.Req.URL.RequestURI}}}}
[log.requests]
MODE = file
FILE_NAME = {folder}/requests.log
FLAGS = none
LOG_ROTATE = false
[actions]
ENABLED = false
"""


class Gitea(App):
    name = "gitea"
    user = "kim"
    pages = [
        "/kim/comment",
        "/kim/comment/issues/1",
        "/kim/label/issues",
        "/kim/label/labels",
        "/kim/label/settings",
        "/kim/open-issue/issues/new",
        "/kim/edit-long-file/_edit/main/services.yaml",
        "/user/settings",
    ]
    signed_out = 'link "Sign In"'
    left_out = {
        "user.last_login_unix": "When the user last signed in",
        "user.updated_unix": "Signing in sets it",
        "user.diff_view_style": "How a diff was last shown",
        "issue_user.is_read": "Showing an issue marks it as read",
        "repo_indexer_status": "How far its background indexer has come",
        "language_stat": "What that indexer counted",
        "sqlite_sequence": "The next id of each table",
    }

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

    def stored(self) -> Tables:
        data = self.folder / "data"
        folders = {name: files(data / name) for name in ("gitea-repositories", "attachments", "avatars", "packages")}
        return sqlite_tables(data / "gitea.db") | folders

    @property
    def api(self) -> Api:
        return Api.basic(f"{self.url}/api/v1", "kim", self.password)
