# Generated. To update: PORTHOLE_BLESS=1 cargo test references
# ruff: noqa: E501
# fmt: off
"""A method for each tool."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Generic, Literal, TypeAlias, TypeVar

R = TypeVar("R")
Location: TypeAlias = str | Mapping[str, Any]
FilePath: TypeAlias = str | PathLike[str]


class Tools(ABC, Generic[R]):
    """Each method returns an `R`: the result, or in async code a coroutine for it."""

    @abstractmethod
    def _call(self, tool: str, arguments: Mapping[str, object]) -> R: ...

    def call(self, tool: str, /, **arguments: object) -> R:
        """Any tool by its name, such as one that a page offers."""
        return self._call(tool, arguments)

    def navigate(
        self,
        url: str | None = None,
        *,
        read: bool | None = None,
        budget_tokens: int | None = None,
        action: Literal["goto", "back", "forward", "reload", "stop"] | None = None,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle"] | None = None,
        timeout_ms: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Open a URL (the first call starts the browser), or move in history.

        url: An address, or a link's ref
        read: Also read the page, as get_page_view does
        wait_until: Default: until the page settles
        """
        return self._call("navigate", {"url": url, "read": read, "budget_tokens": budget_tokens, "action": action, "wait_until": wait_until, "timeout_ms": timeout_ms, "page": page, "session": session})

    def get_page_view(
        self,
        *,
        budget_tokens: int | None = None,
        location: Location | None = None,
        since: str | None = None,
        mode: Literal["auto", "links"] | None = None,
        view: Literal["auto", "act", "forms", "outline", "tables"] | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Read the page within a token budget: overlays, controls with refs, an outline with each part's price (~400t), then text. Ends with what it left out.

        budget_tokens: Covers the whole result. Default 5000, least 200
        location: A ref to expand, or JSON: {role,name}, {text}, {label}, {css}; narrow by within, nth
        since: An earlier read_token: only what changed
        mode: links adds in-prose links and URLs
        """
        return self._call("get_page_view", {"budget_tokens": budget_tokens, "location": location, "since": since, "mode": mode, "view": view, "page": page, "session": session})

    def find_elements(
        self,
        query: str | None = None,
        *,
        kind: Literal["auto", "text", "any", "css", "xpath"] | None = None,
        role: str | None = None,
        location: Location | None = None,
        limit: int | None = None,
        load_more: int | None = None,
        file: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Search the whole page's controls and prose. Each hit has a ref and its context. The cheapest way to a fact or a link's URL.

        kind: auto: controls and prose; text: prose only
        load_more: Press "load more" up to this often
        """
        return self._call("find_elements", {"query": query, "kind": kind, "role": role, "location": location, "limit": limit, "load_more": load_more, "file": file, "page": page, "session": session})

    def get_text(
        self,
        location: Location | None = None,
        *,
        start_index: int | None = None,
        max_chars: int | None = None,
        include_hidden: bool | None = None,
        file: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The text of the page, a ref's part or a PDF, as Markdown, in pages.

        start_index: In characters
        include_hidden: Also text that a person cannot see
        file: A downloaded PDF
        """
        return self._call("get_text", {"location": location, "start_index": start_index, "max_chars": max_chars, "include_hidden": include_hidden, "file": file, "page": page, "session": session})

    def scroll(
        self,
        action: Literal["by", "to", "end", "top", "container", "next", "left", "right"] | None = None,
        *,
        amount: float | None = None,
        location: Location | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Scroll, and return what that loaded. Reads already cover what is off screen.

        action: to: bring location into view; next: one screen; container: the box at location
        amount: Pixels; negative is up
        """
        return self._call("scroll", {"action": action, "amount": amount, "location": location, "page": page, "session": session})

    def wait_for(
        self,
        condition: Literal["text", "text_gone", "url", "visible", "hidden", "load", "time"] | None = None,
        *,
        value: str | None = None,
        location: Location | None = None,
        timeout_ms: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Wait until a condition holds. visible and hidden take a location.

        value: The text, part of the URL, load state, or milliseconds
        timeout_ms: Default 10000
        """
        return self._call("wait_for", {"condition": condition, "value": value, "location": location, "timeout_ms": timeout_ms, "page": page, "session": session})

    def manage_tabs(
        self,
        action: Literal["list", "open", "select", "close", "request", "release"] | None = None,
        *,
        url: str | None = None,
        reason: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Tools use the selected tab unless given a page. request asks to write in a person's tab.
        """
        return self._call("manage_tabs", {"action": action, "url": url, "reason": reason, "page": page, "session": session})

    def manage_session(
        self,
        action: Literal["status", "open", "close", "budget", "reset_budgets", "tighten"] | None = None,
        *,
        lane: str | None = None,
        auth_state: FilePath | None = None,
        headed: bool | None = None,
        device: str | None = None,
        viewport: str | None = None,
        locale: str | None = None,
        timezone: str | None = None,
        session: str | None = None,
        page: str | None = None,
    ) -> R:
        """A session is a browser profile with its own cookies and budgets. navigate opens one by itself.

        action: tighten: ask before every action from now on
        lane: chromium, chrome, edge, firefox, webkit, attach or remote
        auth_state: Path of a saved login
        device: Such as "iPhone 15"
        viewport: Such as "1280x720"
        """
        return self._call("manage_session", {"action": action, "lane": lane, "auth_state": auth_state, "headed": headed, "device": device, "viewport": viewport, "locale": locale, "timezone": timezone, "session": session, "page": page})

    def handle_dialog(
        self,
        action: Literal["status", "accept", "dismiss", "arm_accept", "arm_dismiss"] | None = None,
        *,
        prompt_text: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Answer a confirm or prompt dialog; arm_ answers the next one. Alerts close by themselves.
        """
        return self._call("handle_dialog", {"action": action, "prompt_text": prompt_text, "page": page, "session": session})

    def ask_user(
        self,
        message: str,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Ask the person to sign in or pass a check (needs_user).
        """
        return self._call("ask_user", {"message": message, "page": page, "session": session})

    def resume(
        self,
        timeout_ms: int | None = None,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Wait until they have, retry an unanswered approval, or go on with a paused script.
        """
        return self._call("resume", {"timeout_ms": timeout_ms, "page": page, "session": session})

    def get_audit(
        self,
        start_index: int | None = None,
        *,
        limit: int | None = None,
        tool: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Your calls so far, with their targets, outcomes and approvals.

        start_index: Default: the latest
        """
        return self._call("get_audit", {"start_index": start_index, "limit": limit, "tool": tool, "page": page, "session": session})

    def get_workflows(
        self,
        topic: str | None = None,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Short recipes for these tools.
        """
        return self._call("get_workflows", {"topic": topic, "page": page, "session": session})

    def get_server_info(
        self,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Version, mode, packs and secrets' names.
        """
        return self._call("get_server_info", {"page": page, "session": session})

    def click(
        self,
        location: Location,
        *,
        button: Literal["left", "right", "middle"] | None = None,
        click_count: int | None = None,
        modifiers: Sequence[str] | None = None,
        repeat: int | None = None,
        read: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Click an element. Returns what changed (+ new, - gone, ~ changed), so no second read is needed.

        location: A ref, or JSON as for get_page_view
        modifiers: Alt, Control, Meta, Shift
        repeat: Separate clicks
        read: Read the page that it leads to
        """
        return self._call("click", {"location": location, "button": button, "click_count": click_count, "modifiers": modifiers, "repeat": repeat, "read": read, "page": page, "session": session})

    def type_text(
        self,
        location: Location | None = None,
        text: str | None = None,
        *,
        secret_ref: str | None = None,
        clear_first: bool | None = None,
        replace: str | None = None,
        before: str | None = None,
        after: str | None = None,
        press_enter: bool | None = None,
        submit: bool | str | None = None,
        delay_ms: int | None = None,
        format: Literal["text", "markdown", "paste"] | None = None,
        read: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Type into a field or an editor, and check that it kept the text.

        location: Default: the focused field
        secret_ref: A secret's name, for passwords
        clear_first: Replace the content instead of adding to it
        replace: Only these words of it; the rest keeps its format
        before: Insert before these words
        submit: Then submit its form: true, or a button's name
        delay_ms: Between keys
        """
        return self._call("type_text", {"location": location, "text": text, "secret_ref": secret_ref, "clear_first": clear_first, "replace": replace, "before": before, "after": after, "press_enter": press_enter, "submit": submit, "delay_ms": delay_ms, "format": format, "read": read, "page": page, "session": session})

    def fill_form(
        self,
        fields: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *,
        location: Location | None = None,
        submit: bool | str | None = None,
        read: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Set several fields in order: text, selects, checkboxes, radios, dates, sliders, editors. Stops at the first that fails.

        fields: Each {ref|label|name|css, value|secret_ref, format?}. value: text, an option's label, true/false, or a list
        location: The form to look in
        submit: true, or a button's name
        """
        return self._call("fill_form", {"fields": fields, "location": location, "submit": submit, "read": read, "page": page, "session": session})

    def press_keys(
        self,
        keys: str,
        *,
        location: Location | None = None,
        repeat: int | None = None,
        read: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Press keys or chords in turn.

        keys: Such as "Enter" or "Control+a Backspace"
        location: Default: whatever has the focus
        """
        return self._call("press_keys", {"keys": keys, "location": location, "repeat": repeat, "read": read, "page": page, "session": session})

    def find_and_act(
        self,
        query: str,
        *,
        action: Literal["click", "type", "fill", "select", "check", "uncheck", "press", "hover"] | None = None,
        text: str | None = None,
        keys: str | None = None,
        role: str | None = None,
        within: Location | None = None,
        submit: bool | str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Find one control by name and act on it, with no read first. Refuses if several fit.

        query: The control's name or text
        action: Default: type if text is given, else click
        """
        return self._call("find_and_act", {"query": query, "action": action, "text": text, "keys": keys, "role": role, "within": within, "submit": submit, "page": page, "session": session})

    def hover(
        self,
        location: Location,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Move the pointer over an element, and return what appeared.
        """
        return self._call("hover", {"location": location, "page": page, "session": session})

    def drag(
        self,
        location: Location,
        to: Location,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Drag one element onto another, or to {coordinate:{x,y}}.

        to: Where to drop it
        """
        return self._call("drag", {"location": location, "to": to, "page": page, "session": session})

    def batch(
        self,
        steps: Sequence[Mapping[str, Any]],
        *,
        read: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Run tool calls in order, and return where they ended. Stops at the first that fails.

        steps: Each {tool, ...its arguments}
        """
        return self._call("batch", {"steps": steps, "read": read, "page": page, "session": session})

    def run_script(
        self,
        code: str,
        *,
        read: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Do a whole job in one call, with loops and conditions. JavaScript with Playwright's `page` (goto, getByRole, locator(CSS or ref), click, fill, allInnerTexts; evaluate only reads) and `await tools.NAME(args)`. Returns its value, the writes sent and what changed.

        read: Also read the last page
        """
        return self._call("run_script", {"code": code, "read": read, "page": page, "session": session})

    def get_table(
        self,
        location: Location | None = None,
        *,
        index: int | None = None,
        start_row: int | None = None,
        max_rows: int | None = None,
        budget_tokens: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """A table or ARIA grid as JSON columns and rows, in pages. Spans are filled in and stacked headers joined.

        index: Which table, from 0
        """
        return self._call("get_table", {"location": location, "index": index, "start_row": start_row, "max_rows": max_rows, "budget_tokens": budget_tokens, "page": page, "session": session})

    def get_list(
        self,
        location: Location | None = None,
        *,
        index: int | None = None,
        start_index: int | None = None,
        max_items: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """A list, or repeated cards or search results, as JSON items with title, text, url and image, in pages.

        index: Which list; 0 is the main one
        """
        return self._call("get_list", {"location": location, "index": index, "start_index": start_index, "max_items": max_items, "page": page, "session": session})

    def get_links(
        self,
        location: Location | None = None,
        *,
        kind: Literal["all", "internal", "external", "anchor", "file", "contact"] | None = None,
        pattern: str | None = None,
        start_index: int | None = None,
        limit: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Visible links with ref, text and full URL, each URL once, in pages.

        pattern: Part of the URL or text, or a glob
        """
        return self._call("get_links", {"location": location, "kind": kind, "pattern": pattern, "start_index": start_index, "limit": limit, "page": page, "session": session})

    def get_metadata(
        self,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The page's title, canonical URL, meta and Open Graph tags, feeds, JSON-LD and microdata.
        """
        return self._call("get_metadata", {"page": page, "session": session})

    def extract_fields(
        self,
        fields: Sequence[str],
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Find named values in structured data, labels, tables and markup. Each comes with its source; one without evidence is null.

        fields: Such as ["price","author"]
        """
        return self._call("extract_fields", {"fields": fields, "page": page, "session": session})

    def extract_page(
        self,
        schema: Mapping[str, Any],
        *,
        location: Location | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Fill a schema from the page, with typed values, sources, and a record for each row or card.

        schema: A JSON Schema, or {"price":"number","sku":{"css":".sku"},"items":[{"name":"string"}]}
        """
        return self._call("extract_page", {"schema": schema, "location": location, "page": page, "session": session})

    def export_data(
        self,
        path: FilePath | None = None,
        *,
        location: Location | None = None,
        index: int | None = None,
        format: Literal["csv", "json"] | None = None,
        max_rows: int | None = None,
        max_pages: int | None = None,
        columns: Sequence[str] | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Save a whole table, or else a list, to a file. No cell is cut.

        path: Under the download folder
        max_pages: Follow its pager
        """
        return self._call("export_data", {"path": path, "location": location, "index": index, "format": format, "max_rows": max_rows, "max_pages": max_pages, "columns": columns, "page": page, "session": session})

    def get_article(
        self,
        location: Location | None = None,
        *,
        start_index: int | None = None,
        max_chars: int | None = None,
        links: Literal["inline", "none"] | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The main content (an article, a thread's posts, a product's description) without menus or adverts, as Markdown, in pages.

        links: Default none
        """
        return self._call("get_article", {"location": location, "start_index": start_index, "max_chars": max_chars, "links": links, "page": page, "session": session})

    def read_pages(
        self,
        max_pages: int | None = None,
        *,
        max_chars: int | None = None,
        budget_chars: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Read this page and those after it, following its pager on the same site. Stays on the last one read.

        max_pages: Default 5
        max_chars: For each page
        budget_chars: For all pages
        """
        return self._call("read_pages", {"max_pages": max_pages, "max_chars": max_chars, "budget_chars": budget_chars, "page": page, "session": session})

    def aggregate(
        self,
        urls: Sequence[str],
        schema: Mapping[str, Any],
        *,
        budget_tokens: int | None = None,
        session: str | None = None,
        page: str | None = None,
    ) -> R:
        """Fill one schema from many URLs in parallel tabs. A URL that fails gets its own error.

        urls: Up to 50
        schema: As in extract_page
        """
        return self._call("aggregate", {"urls": urls, "schema": schema, "budget_tokens": budget_tokens, "session": session, "page": page})

    def take_screenshot(
        self,
        target: Literal["viewport", "full", "element", "region"] | None = None,
        *,
        location: Location | None = None,
        rect: Mapping[str, Any] | None = None,
        format: Literal["png", "jpeg"] | None = None,
        quality: int | None = None,
        path: FilePath | None = None,
        labels: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """A picture of the page with secrets masked. For looks only: get_page_view costs less.

        rect: From the viewport's top left
        path: Save at full size instead
        labels: Draw the refs
        """
        return self._call("take_screenshot", {"target": target, "location": location, "rect": rect, "format": format, "quality": quality, "path": path, "labels": labels, "page": page, "session": session})

    def save_page(
        self,
        path: FilePath | None = None,
        *,
        format: Literal["mhtml", "html"] | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Save the page as it is now: mhtml (default) includes its images and styles.
        """
        return self._call("save_page", {"path": path, "format": format, "page": page, "session": session})

    def export_pdf(
        self,
        path: FilePath | None = None,
        *,
        landscape: bool | None = None,
        scale: float | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Print the page to a PDF file.

        scale: 0.1 to 2
        """
        return self._call("export_pdf", {"path": path, "landscape": landscape, "scale": scale, "page": page, "session": session})

    def emulate(
        self,
        viewport: str | None = None,
        *,
        color_scheme: Literal["light", "dark", "no_preference"] | None = None,
        reduced_motion: Literal["reduce", "no_preference"] | None = None,
        media: Literal["screen", "print"] | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Change this page's viewport or media features.

        viewport: Such as "390x844"
        """
        return self._call("emulate", {"viewport": viewport, "color_scheme": color_scheme, "reduced_motion": reduced_motion, "media": media, "page": page, "session": session})

    def read_image_text(
        self,
        target: Literal["viewport", "full", "element", "region"] | None = None,
        *,
        location: Location | None = None,
        rect: Mapping[str, Any] | None = None,
        language: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """OCR of text that is only pixels (images, canvas). Needs Tesseract.

        language: Tesseract codes, such as eng+deu
        """
        return self._call("read_image_text", {"target": target, "location": location, "rect": rect, "language": language, "page": page, "session": session})

    def list_requests(
        self,
        filter: str | None = None,
        *,
        resource_type: str | None = None,
        since: str | None = None,
        start_index: int | None = None,
        limit: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The page's requests, oldest first: id, method, status, type, time and URL.

        filter: Part of the method, status or URL; "failed" for errors
        resource_type: Such as "xhr,fetch"
        since: "navigation" or a read_token
        """
        return self._call("list_requests", {"filter": filter, "resource_type": resource_type, "since": since, "start_index": start_index, "limit": limit, "page": page, "session": session})

    def get_request(
        self,
        request_id: str,
        *,
        include_request_body: bool | None = None,
        max_body_chars: int | None = None,
        save_body_to: FilePath | None = None,
        session: str | None = None,
        page: str | None = None,
    ) -> R:
        """One request's headers and response body, secrets masked.

        max_body_chars: 0 for no body
        save_body_to: A path for the whole body
        """
        return self._call("get_request", {"request_id": request_id, "include_request_body": include_request_body, "max_body_chars": max_body_chars, "save_body_to": save_body_to, "session": session, "page": page})

    def set_routing(
        self,
        action: Literal["list", "block", "mock", "offline", "throttle", "headers", "clear"],
        *,
        patterns: Sequence[str] | None = None,
        status: int | None = None,
        content_type: str | None = None,
        body: str | None = None,
        offline: bool | None = None,
        headers: Mapping[str, Any] | None = None,
        preset: Literal["images", "media", "fonts", "ads", "slow_3g", "fast_3g", "4g", "off"] | None = None,
        origin: str | None = None,
        header: str | None = None,
        secret_ref: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Block or mock the session's requests, add headers, go offline, or throttle this page. Rules last until clear.

        patterns: URL parts or globs
        origin: Send headers only there
        header: The header that carries secret_ref
        """
        return self._call("set_routing", {"action": action, "patterns": patterns, "status": status, "content_type": content_type, "body": body, "offline": offline, "headers": headers, "preset": preset, "origin": origin, "header": header, "secret_ref": secret_ref, "page": page, "session": session})

    def export_har(
        self,
        path: FilePath | None = None,
        *,
        session: str | None = None,
        page: str | None = None,
    ) -> R:
        """Save the session's requests as a HAR file, secrets masked.
        """
        return self._call("export_har", {"path": path, "session": session, "page": page})

    def manage_cookies(
        self,
        action: Literal["list", "get", "set", "delete", "clear"] | None = None,
        *,
        name: str | None = None,
        value: str | None = None,
        url: str | None = None,
        start_index: int | None = None,
        session: str | None = None,
        page: str | None = None,
    ) -> R:
        """The session's cookies, with credentials masked.

        url: Only cookies sent there
        """
        return self._call("manage_cookies", {"action": action, "name": name, "value": value, "url": url, "start_index": start_index, "session": session, "page": page})

    def manage_storage(
        self,
        action: Literal["list", "get", "set", "delete", "clear"] | None = None,
        *,
        kind: Literal["local", "session"] | None = None,
        key: str | None = None,
        value: str | None = None,
        start_index: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The page's local or session storage, with credentials masked.
        """
        return self._call("manage_storage", {"action": action, "kind": kind, "key": key, "value": value, "start_index": start_index, "page": page, "session": session})

    def save_auth_state(
        self,
        path: FilePath | None = None,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Save the session's sign-ins (cookies and storage) to an owner-only file.
        """
        return self._call("save_auth_state", {"path": path, "page": page, "session": session})

    def load_auth_state(
        self,
        path: FilePath,
        *,
        session: str | None = None,
        page: str | None = None,
    ) -> R:
        """Add a saved login, or a Playwright storage state, to the session; then navigate.
        """
        return self._call("load_auth_state", {"path": path, "session": session, "page": page})

    def download(
        self,
        action: Literal["click", "goto", "fetch", "wait"] | None = None,
        *,
        location: Location | None = None,
        url: str | None = None,
        path: FilePath | None = None,
        timeout_ms: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Save a file from a link, a button or a URL. Returns its path.

        action: fetch: a URL with the session's cookies, or the PDF on show. wait: one already begun
        """
        return self._call("download", {"action": action, "location": location, "url": url, "path": path, "timeout_ms": timeout_ms, "page": page, "session": session})

    def upload_file(
        self,
        files: Sequence[FilePath],
        *,
        location: Location | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Give files to a file input (hidden too), a chooser or a drop zone.

        location: The input, drop zone or chooser's button
        files: Paths under the allowed roots
        """
        return self._call("upload_file", {"location": location, "files": files, "page": page, "session": session})

    def manage_clipboard(
        self,
        action: Literal["read", "write"],
        *,
        text: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Read or write the clipboard's text.
        """
        return self._call("manage_clipboard", {"action": action, "text": text, "page": page, "session": session})

    def list_console(
        self,
        level: Literal["all", "debug", "log", "info", "warn", "warning", "error"] | None = None,
        *,
        since: str | None = None,
        limit: int | None = None,
        start_index: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The page's latest console messages, repeats folded.

        level: This and graver. Default all
        since: "navigation" or a read_token
        start_index: Counted back from the newest
        """
        return self._call("list_console", {"level": level, "since": since, "limit": limit, "start_index": start_index, "page": page, "session": session})

    def get_page_errors(
        self,
        since: str | None = None,
        *,
        limit: int | None = None,
        start_index: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The page's uncaught exceptions and rejections, with stacks.
        """
        return self._call("get_page_errors", {"since": since, "limit": limit, "start_index": start_index, "page": page, "session": session})

    def evaluate_script(
        self,
        script: str,
        *,
        arg: object | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Run JavaScript in the page and return its result as JSON. A person is asked first.

        script: An expression, a function, or a body with return
        arg: JSON, given to it as arg
        """
        return self._call("evaluate_script", {"script": script, "arg": arg, "page": page, "session": session})

    def get_styles(
        self,
        location: Location,
        *,
        properties: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """An element's box and computed CSS.

        properties: Such as "color,gap"
        """
        return self._call("get_styles", {"location": location, "properties": properties, "page": page, "session": session})

    def get_performance(
        self,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The page's LCP, CLS, INP and slowest requests.
        """
        return self._call("get_performance", {"page": page, "session": session})

    def save_workflow(
        self,
        name: str,
        *,
        start_index: int | None = None,
        end_index: int | None = None,
        parameters: Mapping[str, Any] | None = None,
        keep_reads: bool | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Save your successful steps as a file that replays without a model. wait_for calls become its assertions.

        start_index: First and last call, by get_audit's index. Default: all
        parameters: {name: a value that was used}, to vary in later runs
        keep_reads: Also steps that read data
        """
        return self._call("save_workflow", {"name": name, "start_index": start_index, "end_index": end_index, "parameters": parameters, "keep_reads": keep_reads, "page": page, "session": session})

    def run_workflow(
        self,
        name: str,
        *,
        dry_run: bool | None = None,
        parameters: Mapping[str, Any] | None = None,
        rows: str | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Replay a saved workflow. Its steps ask for approval as direct calls do.

        name: A saved name, or a file's path
        dry_run: Default true: open the first page and check its targets, without acting
        rows: CSV or JSON file: run once per row
        """
        return self._call("run_workflow", {"name": name, "dry_run": dry_run, "parameters": parameters, "rows": rows, "page": page, "session": session})

    def list_workflows(
        self,
        for_origin: str | None = None,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """The saved workflows, with their parameters.
        """
        return self._call("list_workflows", {"for_origin": for_origin, "page": page, "session": session})

    def monitor(
        self,
        action: Literal["add", "report", "check_now", "remove"] | None = None,
        *,
        url: str | None = None,
        condition: Literal["content", "text_appears", "text_gone", "selector_count"] | None = None,
        value: str | None = None,
        selector: str | None = None,
        check_interval_minutes: float | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Watch a URL, signed out, while the server runs. report gives changed, unchanged, or stale if the last check failed.

        url: Or a monitor's name, such as m1
        value: The text to watch for
        selector: CSS: the part to watch, or what to count
        check_interval_minutes: Default 15
        """
        return self._call("monitor", {"action": action, "url": url, "condition": condition, "value": value, "selector": selector, "check_interval_minutes": check_interval_minutes, "page": page, "session": session})

    def get_accessibility(
        self,
        tags: Sequence[str] | None = None,
        *,
        rule: str | None = None,
        impact: Literal["minor", "moderate", "serious", "critical"] | None = None,
        start_index: int | None = None,
        budget_tokens: int | None = None,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Audit the page with axe-core: violations by rule, gravest first, with refs.

        tags: Such as ["wcag2aa"]
        rule: Every place that breaks this rule
        impact: This and graver
        """
        return self._call("get_accessibility", {"tags": tags, "rule": rule, "impact": impact, "start_index": start_index, "budget_tokens": budget_tokens, "page": page, "session": session})

    def bridge_info(
        self,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Versions, mode, tool counts, and the state and URL of managed CDP.
        """
        return self._call("bridge_info", {"page": page, "session": session})

    def binary_info(
        self,
        *,
        page: str | None = None,
        session: str | None = None,
    ) -> R:
        """Platform, cache folder, and which driver and browser are installed, where.
        """
        return self._call("binary_info", {"page": page, "session": session})
