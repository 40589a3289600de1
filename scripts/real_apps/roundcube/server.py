"""Debian's Roundcube on PHP's own web server and SQLite."""

import email
import email.policy
import functools
import imaplib
import json
import secrets
import shutil
import sqlite3
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from email.message import EmailMessage
from pathlib import Path

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import cached, from_debian, libraries_of, replace_in, unpack
from ..php import php_server
from ..stores import Row, Tables, sql, sqlite_tables
from .mail import dovecot, sink

FOLDERS = ["Drafts", "Sent", "Junk", "Trash", "Invoices"]
# What the first sign-in would make.
ACCOUNT = """
insert into users (user_id, username, mail_host, language) values (1, 'kim', '127.0.0.1', 'en_US');
insert into identities (user_id, standard, name, email) values (1, 1, 'Kim Berg', 'kim@example.com');
"""


class Roundcube(App):
    name = "roundcube"
    user = "kim"
    pages = [
        "/?_task=mail&_mbox=INBOX",
        "/?_task=mail&_mbox=INBOX&_action=show&_uid=1",
        "/?_task=mail&_action=compose",
        "/?_task=addressbook",
        "/?_task=settings&_action=folders",
        "/?_task=settings&_action=identities",
    ]
    phrases = ["ola@example.com"]
    signed_out = 'button "Login"'
    left_out = {
        "session": "Sessions",
        "cache*": "Caches",
        "users.last_login": "When the user last signed in",
        "mails.seen": "Showing a mail marks it as read",
        "preferences[name=*search_mods]": "Which fields were last searched. A search stores it, in a GET",
    }

    def start(self, running: ExitStack) -> None:
        from_debian("php-sqlite3", *libraries_of("roundcube-core", "php-", "libjs-"))
        installed = cached("roundcube-site", _install)
        site = installed / "usr/share/roundcube"
        with closing(sqlite3.connect(self._database)) as database:
            database.executescript(f"begin; {(site / 'SQL/sqlite.initial.sql').read_text()}; {ACCOUNT} commit;")
        self._imap_port = running.enter_context(dovecot("kim", self.password, self.folder / "dovecot.log"))
        self.smtp_port = running.enter_context(sink(self.folder / "sent"))
        with self.imap() as imap:
            for folder in FOLDERS:
                imap.create(folder)
                imap.subscribe(folder)
        config = shutil.copytree(installed / "etc/roundcube", self.folder / "config")
        settings = json.dumps(self._settings())
        (config / "config.inc.php").write_text(f"<?php $config = json_decode(<<<'END'\n{settings}\nEND, true);")
        running.enter_context(php_server(self, site, ROUNDCUBE_CONFIG_DIR=str(config)))

    def sign_in(self, agent: Agent) -> None:
        agent.open("/")
        fields = [{"name": "Username", "value": self.user}, {"name": "Password", "secret_ref": PASSWORD}]
        agent("fill_form", fields=fields, submit=True)

    def stored(self) -> Tables:
        with self.imap() as imap:
            folders: list[Row] = [{"listed": line} for line in [*imap.list()[1], *imap.lsub()[1]]]
        tables = sqlite_tables(self._database)
        # One column holds all preferences, and only some of them are the user's choices.
        packed = [str(user.pop("preferences") or "a:0:{}") for user in tables["users"]]
        tables["preferences"] = [
            {"name": name, "value": value} for it in packed for name, value in _unpacked(it).items()
        ]
        return tables | {"folders": folders, "mails": self.mails(), "sent": self.sent()}

    def sql(self, statement: str, *values: object) -> list[Row]:
        return sql(self._database, statement, *values)

    @contextmanager
    def imap(self) -> Iterator[imaplib.IMAP4]:
        with imaplib.IMAP4("127.0.0.1", self._imap_port, timeout=30) as imap:
            imap.login("kim", self.password)
            yield imap

    def mails(self) -> list[Row]:
        """Every mail in every folder."""
        rows: list[Row] = []
        with self.imap() as imap:
            for folder in [line.decode().partition('"." ')[2] for line in _lines(imap.list()[1])]:
                if imap.select(folder, readonly=True)[1] == [b"0"]:
                    continue
                for part in imap.fetch("1:*", "(FLAGS BODY.PEEK[])")[1]:
                    if isinstance(part, tuple):
                        flags = {flag.decode() for flag in imaplib.ParseFlags(part[0])} - {"\\Recent"}
                        state = {"seen": "\\Seen" in flags, "flags": sorted(flags - {"\\Seen"})}
                        rows.append({"folder": folder, **_described(part[1], "To"), **state})
        return rows

    def sent(self) -> list[Row]:
        """What reached the sink."""
        return [_described(file.read_bytes(), "Delivered-To") for file in sorted(self.folder.glob("sent/*.eml"))]

    def sent_whole(self) -> list[EmailMessage]:
        files = sorted(self.folder.glob("sent/*.eml"))
        return [email.message_from_bytes(it.read_bytes(), EmailMessage, policy=email.policy.default) for it in files]

    @property
    def _database(self) -> Path:
        return self.folder / "roundcube.db"

    def _settings(self) -> dict[str, object]:
        return {
            "db_dsnw": f"sqlite:///{self._database}",
            "imap_host": f"127.0.0.1:{self._imap_port}",
            "imap_auth_type": "IMAP",
            "smtp_host": f"127.0.0.1:{self.smtp_port}",
            "smtp_user": "",
            "smtp_pass": "",
            "des_key": secrets.token_hex(12),
            "log_dir": str(self.folder),
            "temp_dir": str(self.folder / "sessions"),
            "enable_spellcheck": False,
            "plugins": [],
        }


def _install(folder: Path) -> None:
    unpack(folder, "roundcube-core")
    iniset = folder / "usr/share/roundcube/program/include/iniset.php"
    replace_in(iniset, "'/var/lib/roundcube/'", "dirname(__DIR__, 2) . '/'")


@functools.cache
def _unpacked(serialized: str) -> dict[str, object]:
    code = "echo json_encode((object) unserialize($argv[1]));"
    return dict(json.loads(subprocess.run(["php", "-r", code, serialized], check=True, capture_output=True).stdout))


def _lines(answer: Iterable[object]) -> list[bytes]:
    return [line for line in answer if isinstance(line, bytes)]


def _described(source: bytes, recipients: str) -> Row:
    mail = email.message_from_bytes(source, EmailMessage, policy=email.policy.default)
    body = mail.get_body(("plain", "html"))
    return {
        "to": [str(address) for address in mail.get_all(recipients, [])],
        "subject": str(mail["Subject"]),
        "text": body.get_content().strip() if body else "",
        "attachments": {part.get_filename(): part.get_payload(decode=True) for part in mail.iter_attachments()},
    }
