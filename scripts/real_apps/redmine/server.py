"""Debian's Redmine on Puma and SQLite."""

import os
import re
import secrets
import shutil
from contextlib import ExitStack
from pathlib import Path

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import cached, from_debian, libraries_of, unpack
from ..processes import listens, run, server
from ..stores import Row, Tables, files, sql, sqlite_tables
from ..web import Api

SCRIPTS = Path(__file__).parent
PREFERENCE = re.compile(r"^:(\w+):(.*(?:\n[ -].*)*)", re.MULTILINE)
DATABASE = "production: {adapter: sqlite3, database: <%= Redmine.root.join('redmine.db') %>, timeout: 30000}"


class Redmine(App):
    name = "redmine"
    user = "kim"
    pages = [
        "/projects/harbour/issues",
        "/projects/harbour/issues/new",
        "/issues/1",
        "/issues/2",
        "/projects/harbour/wiki",
        "/projects/harbour/settings",
        "/my/page",
        "/my/account",
    ]
    signed_out = 'button "Login"'
    left_out = {
        "users.last_login_on": "When the user last signed in",
        "tokens[action=session]": "Sessions",
        "tokens[action=feeds]": "The key in feed links, made when a page first shows one",
        "preferences[name=recently_used_project_ids]": "The projects last shown",
        "preferences[name=gantt_*]": "The zoom at which the Gantt chart was last shown",
        "preferences[name=activity_scope]": "The filter with which the activity was last shown",
        "sqlite_sequence": "The next id of each table",
    }

    def start(self, running: ExitStack) -> None:
        from_debian("puma", "ruby-sqlite3", *libraries_of("redmine", "ruby-", "libjs-"))
        installed = cached("redmine-site", _install)
        site = installed / "usr/share/redmine"
        _configure(self.folder)
        shutil.copy(installed / "seed/redmine.db", self.folder)
        self._api_key = secrets.token_hex(20)
        env = _environment(site, self.folder)
        env |= {"PASSWORD": self.password, "API_KEY": self._api_key, "REQUEST_LOG": str(self.request_log)}
        puma = [
            "puma",
            "--config=-",
            f"--bind=tcp://127.0.0.1:{self.port}",
            f"--dir={site}",
            str(SCRIPTS / "config.ru"),
        ]
        running.enter_context(server(puma, self.folder, lambda: listens(self.port), env))

    def sign_in(self, agent: Agent) -> None:
        agent.open("/login")
        fields = [{"label": "Login", "value": self.user}, {"label": "Password", "secret_ref": PASSWORD}]
        agent("fill_form", fields=fields, submit=True)

    def stored(self) -> Tables:
        tables = sqlite_tables(self.folder / "redmine.db")
        # One column holds most preferences as YAML, and only some of them are the user's choices.
        tables["preferences"] = [
            {"name": name, "user": row["user_id"], "value": value}
            for row in tables["user_preferences"]
            for name, value in PREFERENCE.findall(str(row.pop("others")))
        ]
        return tables | {"files": files(self.folder / "files")}

    def sql(self, statement: str, *values: object) -> list[Row]:
        return sql(self.folder / "redmine.db", statement, *values)

    @property
    def api(self) -> Api:
        return Api.basic(self.url, self._api_key, "")


def _install(folder: Path) -> None:
    """Migrating takes long, so each run starts from a copy of one database."""
    unpack(folder, "redmine")
    site, seed = folder / "usr/share/redmine", folder / "seed"
    for link in ("Gemfile.lock", "instances", "config/database.yml"):
        (site / link).unlink()
    (site / "instances").mkdir()
    (site / "Gemfile.local").write_text("gem 'sqlite3'\ngem 'puma'\n")
    _configure(seed)
    env = _environment(site, seed) | {"SCHEMA": "/dev/null"}
    run(["bundle", "install", "--local"], cwd=site, env=env)
    run(["rake", "db:migrate"], cwd=site, env=env)
    run(["ruby", "-r./config/environment", SCRIPTS / "seed.rb"], cwd=site, env=env)


def _configure(instance: Path) -> None:
    for name in ("config", "files", "log", "tmp"):
        (instance / name).mkdir(parents=True)
    (instance / "config/database.yml").write_text(DATABASE)
    (instance / "config/secret_key.txt").write_text(secrets.token_hex(32))
    (instance / "config/configuration.yml").write_text("default: {email_delivery: {delivery_method: test}}")


def _environment(site: Path, instance: Path) -> dict[str, str]:
    """Debian's Redmine keeps each instance's state under `instances`."""
    name = os.path.relpath(instance, site / "instances")
    return {"RAILS_ENV": "production", "REDMINE_INSTANCE": name, "BUNDLE_GEMFILE": str(site / "Gemfile")}
