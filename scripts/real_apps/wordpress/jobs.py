"""Jobs in WordPress's block editor and its other admin pages."""

import re
from typing import Any

from ..agent import Agent, by_name, named
from ..app import Job
from .server import WordPress

MARKDOWN = "The harbour opens on Monday.\n\n## What to bring\n\n- A rope\n- Two oars\n\nSee you there."
BLOCKS = [
    ["paragraph", "<p>The harbour opens on Monday.</p>"],
    ["heading", "<h2>What to bring</h2>"],
    ["list", "<ul><li>A rope</li><li>Two oars</li></ul>"],
    ["paragraph", "<p>See you there.</p>"],
]
OLD_BLOCKS = [["paragraph", "<p>The ferry leaves at nine.</p>"], ["paragraph", "<p>Tickets are sold on board.</p>"]]
NEW_MARKDOWN = "The ferry leaves at **ten**, by the [timetable](https://example.com/times)."
NEW_BLOCKS = [
    [
        "paragraph",
        '<p>The ferry leaves at <strong>ten</strong>, by the <a href="https://example.com/times">timetable</a>.</p>',
    ],
    OLD_BLOCKS[1],
]
# Opening the editor makes an auto-draft, which is not among "any".
POSTS = """
$posts = get_posts(['post_status' => ['any', 'trash'], 'numberposts' => -1, 'exclude' => $others]);
usort($posts, fn ($one, $other) => $one->ID - $other->ID);
return array_map(fn ($post) => [
    'title' => $post->post_title,
    'status' => $post->post_status,
    'blocks' => array_map(
        fn ($block) => [$block['blockName'], serialize_block($block)],
        array_values(array_filter(parse_blocks($post->post_content), fn ($block) => trim(serialize_block($block))))
    ),
], $posts);
"""


def bare(markup: str) -> str:
    """Without what the editor adds for itself: comments, classes and line ends."""
    return re.sub(r'<!--.*?-->| class="[^"]*"|\n', "", markup)


class OnPosts(Job[WordPress]):
    """It looks at every post made since it began, so a stray draft counts too."""

    def prepare(self) -> None:
        self.others = self.app.php('global $wpdb; return $wpdb->get_col("select ID from $wpdb->posts");')

    def found(self) -> object:
        posts = self.app.php(POSTS, others=self.others)
        for post in posts:
            post["blocks"] = [[str(kind).removeprefix("core/"), bare(markup)] for kind, markup in post["blocks"]]
        return posts

    def store(self, title: str, blocks: list[list[str]], status: str = "publish", post: int = 0) -> int:
        content = "".join(f"<!-- wp:{kind} -->{markup}<!-- /wp:{kind} -->" for kind, markup in blocks)
        fields = {"ID": post, "post_title": title, "post_content": content, "post_status": status}
        return int(self.app.php("return wp_insert_post($fields);", fields=fields))

    def open_editor(self, agent: Agent, path: str) -> None:
        agent.open(f"/wp-admin/{path}")
        agent.wait_for(named("textbox", "Add title"))
        agent("get_page_view")


class PublishPost(OnPosts):
    name = "publish-post"
    writes = 1
    wanted = [{"title": "Opening day", "status": "publish", "blocks": BLOCKS}]

    def act(self, agent: Agent) -> None:
        self.open_editor(agent, "post-new.php")
        agent("type_text", location=named("textbox", "Add title"), text="Opening day")
        agent.click("button", "Add default block")
        agent("type_text", text=MARKDOWN, format="markdown")
        agent.click("button", "Publish")
        agent.click("button", "Publish", within=named("region", "Editor publish"))
        agent.wait_for("is now live")

    def bypass(self) -> None:
        self.store("Opening day", BLOCKS)


class EditPost(OnPosts):
    name = "edit-post"
    writes = 1
    wanted = [{"title": "Ferry times", "status": "publish", "blocks": NEW_BLOCKS}]

    def prepare(self) -> None:
        super().prepare()
        self.post = self.store("Ferry times", OLD_BLOCKS)

    def act(self, agent: Agent) -> None:
        self.open_editor(agent, f"post.php?post={self.post}&action=edit")
        paragraph = named("textbox", "Paragraph block", nth=0)
        agent("type_text", location=paragraph, text=NEW_MARKDOWN, format="markdown", clear_first=True)
        agent.click("button", "Update")
        agent.wait_for("Post updated")

    def bypass(self) -> None:
        self.store("Ferry times", NEW_BLOCKS, post=self.post)


def report(figure: str) -> list[list[str]]:
    """Sixty paragraphs, of which the forty-first has this figure."""
    figures = [figure if berth == 40 else f"{1000 + berth} kr" for berth in range(60)]
    text = '<p>Berth {} costs <strong>{}</strong>, by the <a href="https://example.com/fees">list</a>.</p>'
    return [["paragraph", text.format(berth, cost)] for berth, cost in enumerate(figures)]


class ChangeFigure(OnPosts):
    name = "change-figure"
    writes = 1
    wanted = [{"title": "Fees", "status": "publish", "blocks": report("1250 kr")}]

    def prepare(self) -> None:
        super().prepare()
        self.post = self.store("Fees", report("1040 kr"))

    def act(self, agent: Agent) -> None:
        self.open_editor(agent, f"post.php?post={self.post}&action=edit")
        agent("type_text", replace="1040", text="1250")
        agent.click("button", "Update")
        agent.wait_for("Post updated")

    def bypass(self) -> None:
        self.store("Fees", report("1250 kr"), post=self.post)


class QuickEdit(OnPosts):
    """Each row has the same buttons."""

    name = "quick-edit"
    writes = 1
    wanted = [
        {"title": "Mooring fees", "status": "publish", "blocks": []},
        {"title": "Winter hours, revised", "status": "pending", "blocks": []},
    ]

    def prepare(self) -> None:
        super().prepare()
        self.store("Mooring fees", [])
        self.post = self.store("Winter hours", [])

    def act(self, agent: Agent) -> None:
        agent.read("/wp-admin/edit.php")
        agent("hover", location=named("link", "“Winter hours” (Edit)"))
        agent.click("button", "Quick edit “Winter hours”")
        values = {"Title": "Winter hours, revised", "Status": "Pending Review"}
        agent("fill_form", fields=by_name(values))
        agent.click("button", "Update")

    def bypass(self) -> None:
        self.store("Winter hours, revised", [], "pending", self.post)


class ChangeSettings(Job[WordPress]):
    name = "change-settings"
    writes = 1
    wanted = {
        "blogdescription": "News from the quay",
        "users_can_register": "1",
        "timezone_string": "Europe/Oslo",
        "start_of_week": "0",
    }

    def act(self, agent: Agent) -> None:
        agent.read("/wp-admin/options-general.php")
        values = {
            "Tagline": "News from the quay",
            "Anyone can register": True,
            "Timezone": "Oslo",
            "Week Starts On": "Sunday",
        }
        agent("fill_form", fields=by_name(values), submit=True)

    def found(self) -> object:
        return self.app.php("return array_combine($names, array_map('get_option', $names));", names=[*self.wanted])

    def bypass(self) -> None:
        self.app.php("array_map('update_option', array_keys($options), $options);", options=self.wanted)


class AddCategory(Job[WordPress]):
    name = "add-category"
    writes = 1
    wanted = [["Boats", "", ""], ["Dinghies", "Boats", "Under 5 m."], ["Uncategorized", "", ""]]

    def prepare(self) -> None:
        self.parent = self.app.php("return wp_insert_term('Boats', 'category')['term_id'];")

    def act(self, agent: Agent) -> None:
        agent.read("/wp-admin/edit-tags.php?taxonomy=category")
        values = {"Name": "Dinghies", "Parent Category": "Boats", "Description": "Under 5 m."}
        agent("fill_form", fields=by_name(values), submit=True)

    def found(self) -> object:
        row = "fn ($term) => [$term->name, get_cat_name($term->parent), $term->description]"
        return self.app.php(f"return array_values(array_map({row}, get_categories(['hide_empty' => false])));")

    def bypass(self) -> None:
        more = {"parent": self.parent, "description": "Under 5 m."}
        self.app.php("wp_insert_term('Dinghies', 'category', $more);", more=more)


JOBS: list[type[Job[Any]]] = [PublishPost, EditPost, ChangeFigure, QuickEdit, ChangeSettings, AddCategory]
