"""A MariaDB that listens only on a socket."""

import getpass
import json
import shutil
from contextlib import ExitStack
from pathlib import Path

from .installs import cached, from_debian
from .processes import run, server
from .stores import Row, Tables

# The data is thrown away, so it need not survive a crash.
OPTIONS = ["--innodb-log-file-size=4M", "--innodb-flush-log-at-trx-commit=0", "--skip-name-resolve"]
# MariaDB's own client has no output that keeps both names and NULLs, and PHP is there anyway.
CONNECT = "$db = new mysqli('localhost', 'root', '', '', 0, $argv[1]); $db->set_charset('utf8mb4');"
QUERY = """
$db->multi_query($argv[2]);
$out = [];
do if ($rows = $db->store_result()) $out = $rows->fetch_all(MYSQLI_ASSOC); while ($db->next_result());
"""
DUMP = """
$out = [];
$tables = "select table_schema, table_name from information_schema.tables where table_type = 'BASE TABLE'
    and table_schema not in ('mysql', 'sys', 'performance_schema')";
foreach ($db->query($tables)->fetch_all() as [$schema, $table]) {
    $quoted = implode('.', array_map(fn ($name) => '`' . str_replace('`', '``', $name) . '`', [$schema, $table]));
    $name = $schema == $argv[2] ? $table : "$schema/$table";
    $out[$name] = $db->query("select * from $quoted")->fetch_all(MYSQLI_ASSOC);
    $out['definitions'][] = ['table' => $name, 'sql' => preg_replace('/ AUTO_INCREMENT=\\d+/', '',
        $db->query("show create table $quoted")->fetch_row()[1])];
}
"""
PRINT = "echo json_encode($out, JSON_INVALID_UTF8_SUBSTITUTE);"


class MariaDb:
    def __init__(self, folder: Path, database: str) -> None:
        self._folder = folder
        self._database = database
        self.socket = folder / "mariadb.sock"

    def start(self, running: ExitStack) -> None:
        from_debian("mariadb-server-core", "mariadb-client-core", "php-cli", "php-mysql")
        data = shutil.copytree(cached("mariadb-data", _initialise), self._folder / "database")
        daemon = ["/usr/sbin/mariadbd", *_options(data), f"--socket={self.socket}", "--skip-networking"]
        running.enter_context(server(daemon, self._folder, self.socket.exists))
        self._php(QUERY, f"create database {self._database} character set utf8mb4")

    def sql(self, statements: str) -> list[Row]:
        """The rows of the last statement that has any."""
        return list(json.loads(self._php(QUERY, f"use {self._database}; {statements}")))

    def tables(self) -> Tables:
        """Those of other databases are named `DATABASE/TABLE`. `definitions` has each table's columns and keys."""
        return dict(json.loads(self._php(DUMP, self._database)))

    def _php(self, code: str, argument: str) -> str:
        return run(["php", "-r", CONNECT + code + PRINT, "--", self.socket, argument])


def _options(data: Path) -> list[str]:
    return ["--no-defaults", f"--datadir={data}", f"--user={getpass.getuser()}", *OPTIONS]


def _initialise(data: Path) -> None:
    run(["mariadb-install-db", *_options(data), "--auth-root-authentication-method=normal", "--skip-test-db"])
