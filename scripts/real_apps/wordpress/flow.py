"""A flow in WordPress: it adds a category, and deletes another."""

from ..agent import Agent, by_name, named
from ..app import Flow
from .server import WordPress

RESET = """
foreach (get_categories(['hide_empty' => false]) as $term) wp_delete_category($term->term_id);
foreach (['Kept', 'Stale'] as $name) wp_insert_term($name, 'category');
"""


class Categories(Flow[WordPress]):
    name = "categories"
    button = "Add New Category"
    wanted = ["Fresh", "Kept", "Uncategorized"]

    def prepare(self) -> None:
        self.app.php(RESET)

    def act(self, agent: Agent) -> None:
        agent.open("/wp-admin/edit-tags.php?taxonomy=category")
        agent("fill_form", fields=by_name({"Name": "Fresh"}))
        agent.click("button", self.button)
        agent("hover", location=named("link", "“Stale” (Edit)"))
        agent.click("button", "Delete “Stale”")
        agent("handle_dialog", action="accept")
        agent("wait_for", condition="text_gone", value="Stale")

    def found(self) -> object:
        return self.app.php("return array_values(wp_list_pluck(get_categories(['hide_empty' => false]), 'name'));")

    def run_script(self, script: str) -> None:
        self._plugin("script", f"add_action('admin_footer', function () {{ ?><script>{script}</script><?php }});")

    def fail_writes(self, *, fails: bool) -> None:
        self._plugin("writes", "add_action('wp_ajax_add-tag', fn () => wp_die('disk full', 500), 0);" if fails else "")

    def _plugin(self, name: str, code: str) -> None:
        # PHP would take a moment to notice that a file has changed, but sees a new one at once.
        folder = self.app.folder / "site/wp-content/mu-plugins"
        for earlier in folder.glob(f"{name}-*.php"):
            earlier.unlink()
        (folder / f"{name}-{abs(hash(code))}.php").write_text(f"<?php {code}")
