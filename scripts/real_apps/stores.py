"""Reads what an application has stored as tables of rows, and leaves out what is not user data."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path

Row = dict[str, object]
Tables = dict[str, list[Row]]

#: `TABLE`, `TABLE.COLUMN` or `TABLE[COLUMN=VALUE]`, with `*` for any text.
RULE = re.compile(r"(?P<table>[^.\[]+)(?:\.(?P<column>.+)|\[(?P<key>\w+)=(?P<value>.*)\])?")


def sql(database: Path, statement: str, *values: object) -> list[Row]:
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(statement, values)]


def sqlite_tables(database: Path) -> Tables:
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        connection.row_factory = sqlite3.Row
        # One transaction, so that a write is seen whole or not at all.
        connection.execute("begin")
        names = [row[0] for row in connection.execute("select name from sqlite_master where type = 'table'")]
        return {name: [dict(row) for row in connection.execute(f'select * from "{name}"')] for name in names}


def files(folder: Path) -> list[Row]:
    rows: list[Row] = []
    for path in folder.rglob("*"):
        try:
            content = "a folder" if path.is_dir() else digest(path.read_bytes())
        except FileNotFoundError:
            continue
        rows.append({"path": path.relative_to(folder).as_posix(), "content": content})
    return rows


def digest(content: bytes) -> str:
    return f"{len(content)} bytes, {hashlib.sha256(content).hexdigest()[:12]}"


def without(tables: Tables, rules: Iterable[str]) -> Tables:
    kept = dict(tables)
    # Columns go last, since a row may be chosen by one of them.
    for rule in sorted(map(_parse, rules), key=lambda rule: bool(rule["column"])):
        for name in [name for name in kept if fnmatchcase(name, rule["table"])]:
            if rule["key"]:
                kept[name] = [row for row in kept[name] if not fnmatchcase(str(row[rule["key"]]), rule["value"])]
            elif rule["column"]:
                kept[name] = [{key: held for key, held in row.items() if key != rule["column"]} for row in kept[name]]
            else:
                del kept[name]
    return kept


def _parse(rule: str) -> re.Match[str]:
    parts = RULE.fullmatch(rule)
    assert parts, f"{rule} is no rule"
    return parts
