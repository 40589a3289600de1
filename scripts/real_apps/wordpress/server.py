"""Debian's WordPress on PHP's own web server, with a MariaDB that listens only on a socket."""

import json
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..agent import PASSWORD, Agent
from ..app import App
from ..installs import from_debian, unpacked_from_debian
from ..mariadb import MariaDb
from ..php import php_server
from ..processes import run
from ..stores import Tables, files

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
# What WordPress would make by itself when a page is first shown, and the monkey would take for a change.
FIRST_VIEWS = """
WP_Theme_JSON_Resolver::get_user_global_styles_post_id();
set_theme_mod('custom_css_post_id', -1);
update_option('recently_activated', []);
update_option('can_compress_scripts', 0);
"""


class WordPress(App):
    name = "wordpress"
    user = "kim"
    pages = [
        "/wp-admin/",
        "/wp-admin/edit.php",
        "/wp-admin/edit-comments.php",
        "/wp-admin/post.php?post=1&action=edit",
        "/wp-admin/edit-tags.php?taxonomy=category",
        "/wp-admin/options-general.php",
        "/wp-admin/plugins.php",
        "/?p=1",
    ]
    signed_out = 'button "Log In"'
    left_out = {
        "wp_usermeta[meta_key=session_tokens]": "Sessions",
        "wp_options[option_name=*_transient_*]": "Caches",
        "wp_options[option_name=cron]": "The schedule of its own housekeeping",
        "wp_postmeta[meta_key=_edit_lock]": "Who has a post open",
        "wp_posts[post_status=auto-draft]": "The empty post that showing the dashboard or the editor makes",
        "wp_usermeta[meta_key=wp_dashboard_quick_press_last_post_id]": "The id of that post",
        "wp_usermeta[meta_key=wp_user-settings*]": "A copy of the cookie that says which menus are folded",
        "wp_usermeta[meta_key=wp_media_library_mode]": "Whether media were last shown as a list or a grid",
        "wp_usermeta[meta_key=show_welcome_panel]": "Whether the dashboard's greeting is folded away",
        "wp_options[option_name=recently_edited]": "The files last shown in the theme and plugin editors",
        "wp_options[option_name=_wp_suggested_policy_*]": "Whether its own privacy guide has changed",
        "wp_postmeta[meta_key=_wp_suggested_privacy_*]": "A copy of that guide",
        "files[content=a folder]": "Showing a page makes the month's empty upload folder. Files are compared",
    }

    def start(self, running: ExitStack) -> None:
        from_debian("php-cli", "php-mysql", "php-gd", "php-xml")
        # Installed, the package would bring Apache and start it.
        unpacked = unpacked_from_debian(
            "wordpress", "wordpress-theme-twentytwentythree", "libjs-cropper", "libjs-underscore", "php-getid3"
        )
        self._database = MariaDb(self.folder, "wordpress")
        self._database.start(running)
        shutil.copytree(
            unpacked / "usr/share/wordpress", self._site, ignore=shutil.ignore_patterns(".htaccess", "*.crt")
        )
        (self._site / "wp-config.php").write_text(CONFIG.format(socket=self._database.socket, url=self.url))
        (self._site / "wp-content/mu-plugins").mkdir(exist_ok=True)
        (self._site / "wp-content/mu-plugins/no-mail.php").write_text(NO_MAIL)
        self._run("define('WP_INSTALLING', true);", INSTALL, {"user": self.user, "password": self.password})
        self.php(FIRST_VIEWS)
        running.enter_context(php_server(self, self._site))

    def sign_in(self, agent: Agent) -> None:
        agent.open("/wp-login.php")
        fields = [{"label": "Username", "value": self.user}, {"label": "Password", "secret_ref": PASSWORD}]
        agent("fill_form", fields=fields, submit=True)

    def stored(self) -> Tables:
        return self._database.tables() | {"files": files(self._site / "wp-content")}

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
