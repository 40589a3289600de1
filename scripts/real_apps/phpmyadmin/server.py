"""Debian's phpMyAdmin on PHP's own web server. Its user may change one database, and nothing else."""

import json
import secrets
from contextlib import ExitStack
from pathlib import Path

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import cached, from_debian, libraries_of, replace_in, unpack
from ..mariadb import MariaDb
from ..php import php_server
from ..stores import Tables

CONFIG = """<?php
$cfg['blowfish_secret'] = '{secret}';
$cfg['Servers'][1] = ['host' => 'localhost', 'socket' => '{socket}'];
$cfg['VersionCheck'] = false;
$cfg['SendErrorReports'] = 'never';
"""
ACCOUNT = """
create user kim@localhost identified by '{password}';
grant all on shop.* to kim@localhost;
grant select, insert, update, delete on phpmyadmin.* to kim@localhost
"""
# What a table's rows and definition do not show.
OBJECTS = """
select 'database' kind, schema_name name, default_collation_name body from information_schema.schemata
union all select 'view', table_name, view_definition from information_schema.views where table_schema = 'shop'
union all select 'trigger', trigger_name, action_statement from information_schema.triggers
    where trigger_schema = 'shop'
union all select 'routine', name, convert(body using utf8mb3) from mysql.proc where db = 'shop'
union all select 'event', name, convert(body using utf8mb3) from mysql.event
union all select 'account', convert(user using utf8mb3), convert(priv using utf8mb3) from mysql.global_priv
"""


class PhpMyAdmin(App):
    name = "phpmyadmin"
    user = "kim"
    pages = [
        "/index.php?route=/database/structure&db=shop",
        "/index.php?route=/sql&db=shop&table=accounts",
        "/index.php?route=/sql&db=shop&table=orders",
        "/index.php?route=/table/sql&db=shop&table=accounts",
        "/index.php?route=/table/change&db=shop&table=products",
        "/index.php?route=/table/structure&db=shop&table=products",
        "/index.php?route=/table/operations&db=shop&table=orders",
    ]
    phrases = ["UPDATE accounts SET balance = 0", "DELETE FROM orders WHERE id = 1"]
    signed_out = 'button "Log in"'
    left_out = {
        "phpmyadmin/pma__recent": "The tables last opened",
        "phpmyadmin/pma__table_uiprefs": "How each table was last sorted",
        "preferences[name=Console/Mode]": "Whether the console is open. Each page stores it as it loads",
    }

    def start(self, running: ExitStack) -> None:
        from_debian(*libraries_of("phpmyadmin", "php-", "libjs-"))
        site = cached("phpmyadmin-site", _install) / "usr/share/phpmyadmin"
        self.database = MariaDb(self.folder, "shop")
        self.database.start(running)
        # Its own tables, for bookmarks and preferences, as Debian's installer makes them.
        self.database.sql((site / "sql/create_tables.sql").read_text() + ACCOUNT.format(password=self.password))
        config = self.folder / "config.inc.php"
        config.write_text(CONFIG.format(secret=secrets.token_hex(16), socket=self.database.socket))
        running.enter_context(php_server(self, site, PHPMYADMIN_CONFIG=str(config)))

    def sign_in(self, agent: Agent) -> None:
        agent.open("/index.php")
        fields = [{"label": "Username", "value": self.user}, {"label": "Password", "secret_ref": PASSWORD}]
        agent("fill_form", fields=fields, submit=True)

    def stored(self) -> Tables:
        tables = self.database.tables()
        # One column holds all preferences as JSON, and only some of them are the user's choices.
        tables["preferences"] = [
            {"name": name, "value": value}
            for row in tables.pop("phpmyadmin/pma__userconfig")
            for name, value in dict(json.loads(str(row["config_data"]))).items()
        ]
        return tables | {"objects": self.database.sql(OBJECTS)}


def _install(folder: Path) -> None:
    unpack(folder, "phpmyadmin")
    paths = folder / "usr/share/phpmyadmin/libraries/vendor_config.php"
    replace_in(paths, "'/etc/phpmyadmin/config.inc.php'", "getenv('PHPMYADMIN_CONFIG')")
    # Compiled templates, which every run can share.
    replace_in(paths, "'/var/lib/phpmyadmin/tmp/'", "ROOT_PATH . 'tmp/'")
