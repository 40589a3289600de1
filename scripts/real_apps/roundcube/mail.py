"""The two servers behind Roundcube: Dovecot's IMAP, and a sink that keeps what is sent."""

import os
import pwd
import select
import shlex
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..installs import from_debian, libraries_of, unpacked_from_debian


@contextmanager
def dovecot(user: str, password: str, log: Path) -> Iterator[int]:
    """Gives its port. Dovecot's master needs system accounts, so this checks the login and starts `imap` itself."""
    from_debian(*libraries_of("dovecot-core", "lib"))
    programs = unpacked_from_debian("dovecot-imapd", "dovecot-core") / "usr/lib/dovecot"
    # Dovecot will not read mail as root, and another user cannot reach root's cache.
    owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(prefix="porthole-mail-") as home:
        os.chown(home, owner.pw_uid, owner.pw_gid)
        settings = {
            "LD_LIBRARY_PATH": str(programs),
            "DOVECONF_ENV": "1",
            "USER": user,
            "HOME": home,
            "MAIL_UID": str(owner.pw_uid),
            "MAIL_GID": str(owner.pw_gid),
            "MAIL_LOCATION": f"maildir:{home}",
            "MAIL_FSYNC": "never",
            "SSL": "no",
            "STATS_WRITER_SOCKET_PATH": "",
        }

        def serve(client: socket.socket) -> None:
            client.sendall(b"* OK [CAPABILITY IMAP4rev1] Ready\r\n")
            for line in client.makefile("rb", buffering=0):
                tag, command, *arguments = shlex.split(line.decode())
                if command == "LOGIN" and arguments == [user, password]:
                    _relay(programs / "imap", settings | {"IMAPLOGINTAG": tag}, client, log)
                    return
                answer = f"* CAPABILITY IMAP4rev1\r\n{tag} OK" if command == "CAPABILITY" else f"{tag} NO"
                client.sendall(f"{answer} {command}\r\n".encode())

        with _listening(serve) as port:
            yield port


@contextmanager
def sink(folder: Path) -> Iterator[int]:
    """Gives its SMTP port. Each mail becomes a file, with a `Delivered-To` for each recipient."""
    folder.mkdir()

    def serve(client: socket.socket) -> None:
        lines, envelope = client.makefile("rb"), b""
        client.sendall(b"220 sink\r\n")
        for line in lines:
            if line.upper().startswith(b"RCPT TO:"):
                envelope += b"Delivered-To: " + line[8:].strip(b" <>\r\n") + b"\r\n"
            elif line.upper().startswith(b"DATA"):
                client.sendall(b"354 Go on\r\n")
                mail = envelope
                for part in lines:
                    if part == b".\r\n":
                        break
                    mail += part.removeprefix(b".")
                # Renamed when whole, so that no check reads half of it.
                file, envelope = folder / str(time.time_ns()), b""
                file.write_bytes(mail)
                file.rename(file.with_suffix(".eml"))
            client.sendall(b"221 Bye\r\n" if line.upper().startswith(b"QUIT") else b"250 OK\r\n")

    with _listening(serve) as port:
        yield port


def _relay(imap: Path, env: dict[str, str], client: socket.socket, log: Path) -> None:
    """Through a pipe, since it refuses to write to a TCP socket that it did not get from the master."""
    with (
        log.open("ab") as errors,
        subprocess.Popen([imap], env=env, stdin=client.fileno(), stdout=subprocess.PIPE, stderr=errors) as process,
        suppress(ConnectionError),
    ):
        assert process.stdout
        while answer := os.read(process.stdout.fileno(), 65536):
            # Dovecot makes the shared socket non-blocking.
            while answer:
                select.select([], [client], [])
                answer = answer[client.send(answer) :]


@contextmanager
def _listening(serve: Callable[[socket.socket], None]) -> Iterator[int]:
    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            serve(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()
