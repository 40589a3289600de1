"""PHP's own web server."""

from contextlib import AbstractContextManager
from pathlib import Path

from .app import App
from .processes import listens, server

OPTIONS = {"opcache.enable_cli": 1, "auto_prepend_file": Path(__file__).with_name("request_log.php")}


def php_server(app: App, site: Path, **env: str) -> AbstractContextManager[None]:
    sessions = app.folder / "sessions"
    sessions.mkdir()
    options = [f"-d{name}={value}" for name, value in {**OPTIONS, "session.save_path": sessions}.items()]
    command = ["php", *options, "-S", f"127.0.0.1:{app.port}", "-t", str(site)]
    env |= {"PHP_CLI_SERVER_WORKERS": "4", "REQUEST_LOG": str(app.request_log)}
    return server(command, app.folder, lambda: listens(app.port), env)
