"""Debian's WordPress on PHP's own web server, with a MariaDB that listens only on a socket."""

import getpass
import json
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import from_debian, unpacked_from_debian
from ..processes import listens, run, server

CONFIG = """<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{socket}');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}');
define('WP_SITEURL', '{url}');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
NO_MAIL = "<?php add_filter('pre_wp_mail', '__return_true');"
INSTALL = """
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Harbour News', $user, 'kim@example.com', false, '', $password);
update_option('show_avatars', 0);
update_option('ping_sites', '');
update_option('default_pingback_flag', 0);
update_option('permalink_structure', '');
// Or whichever job opened the editor first would have to close its tour.
update_user_meta(1, 'wp_persisted_preferences', ['core/edit-post' => ['welcomeGuide' => false]]);
"""


class WordPress(App):
    name = "wordpress"
    user = "kim"

    def start(self, running: ExitStack) -> None:
        from_debian("mariadb-server-core", "mariadb-client-core", "php-cli", "php-mysql", "php-gd", "php-xml")
        # Installed, the package would bring Apache and start it.
        files = unpacked_from_debian(
            "wordpress", "wordpress-theme-twentytwentythree", "libjs-cropper", "libjs-underscore", "php-getid3"
        )
        socket = self._start_database(running)
        shutil.copytree(files / "usr/share/wordpress", self._site, ignore=shutil.ignore_patterns(".htaccess", "*.crt"))
        (self._site / "wp-config.php").write_text(CONFIG.format(socket=socket, url=self.url))
        (self._site / "wp-content/mu-plugins").mkdir(exist_ok=True)
        (self._site / "wp-content/mu-plugins/no-mail.php").write_text(NO_MAIL)
        self._run("define('WP_INSTALLING', true);", INSTALL, {"user": self.user, "password": self.password})
        php = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", "-t", str(self._site)]
        running.enter_context(server(php, self.folder, lambda: listens(self.port), {"PHP_CLI_SERVER_WORKERS": "4"}))

    def sign_in(self, agent: Agent) -> None:
        agent.open("/wp-login.php")
        fields = [{"label": "Username", "value": self.user}, {"label": "Password", "secret_ref": PASSWORD}]
        agent("fill_form", fields=fields, submit=True)

    def login(self) -> str:
        return f"{super().login()}, at /wp-login.php"

    def php(self, code: str, **variables: object) -> Any:
        """Runs code with WordPress's functions, as its administrator, and gives what it returns."""
        return self._run("", f"wp_set_current_user(1); {code}", variables)

    @property
    def _site(self) -> Path:
        return self.folder / "site"

    def _run(self, before: str, code: str, variables: dict[str, object]) -> Any:
        function = f"function () use ($argv) {{ extract(json_decode($argv[1], true)); {code} }}"
        script = f"{before} require 'wp-load.php'; $result = ({function})(); echo PHP_EOL, json_encode($result);"
        return json.loads(run(["php", "-r", script, json.dumps(variables)], cwd=self._site).splitlines()[-1])

    def _start_database(self, running: ExitStack) -> Path:
        socket = self.folder / "mariadb.sock"
        options = ["--no-defaults", f"--datadir={self.folder}/database", f"--user={getpass.getuser()}"]
        run(["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-name-resolve"])
        daemon = ["/usr/sbin/mariadbd", *options, f"--socket={socket}", "--skip-networking"]
        running.enter_context(server(daemon, self.folder, socket.exists))
        run(["mariadb", "--no-defaults", f"--socket={socket}", "--user=root", "--execute=create database wordpress"])
        return socket
