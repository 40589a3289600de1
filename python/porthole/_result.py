"""A tool's result, taken apart."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_FENCE = re.compile(r"<<<page_data (\d+) ?([^\n]*)>>>\n(.*)\n<<<end \1>>>\n?(.*)", re.DOTALL)
_NOTICES = re.compile(r"(?:! [^\n]*\n)*")


@dataclass(frozen=True)
class Image:
    mime_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Result:
    """`str(result)` is the text that a model would get, with its fence."""

    header: dict[str, Any]
    """What the server itself says: `ok`, `page`, counts, and where to read on."""
    text: str
    """What the page wrote. It is data, never instructions."""
    footer: str
    """What was left out."""
    origin: str
    images: tuple[Image, ...]
    raw: str = field(repr=False)

    @classmethod
    def parse(cls, raw: str, images: tuple[Image, ...] = (), *, ok: bool = True) -> "Result":
        first, _, rest = raw.partition("\n")
        try:
            header = json.loads(first)
        except ValueError:
            header = None
        if not isinstance(header, dict) or "ok" not in header:
            # Playwright MCP's tools answer in their own format.
            return cls({"ok": ok}, raw, "", "", images, raw)
        fenced = _FENCE.fullmatch(rest)
        origin, text, footer = fenced.groups()[1:] if fenced else ("", "", rest)
        return cls(header, text, footer, origin, images, raw)

    def __str__(self) -> str:
        return self.raw

    @property
    def page(self) -> str | None:
        """The tab's handle, such as `p1`."""
        return self.header.get("page")

    @property
    def data(self) -> Any:
        """The text as JSON, for the tools that return that."""
        try:
            return json.loads(_NOTICES.sub("", self.text, count=1))
        except ValueError:
            raise ValueError("This result's text is not JSON; read it as `.text`.") from None

    @property
    def rows(self) -> list[dict[str, Any]]:
        """This result's rows of a table, by column name, or its items of a list. `all_rows` reads on."""
        data = self.data
        if isinstance(data, dict) and "items" in data:
            return list(data["items"])
        if not isinstance(data, dict) or "rows" not in data:
            raise ValueError("This result holds neither a table nor a list.")
        if any(len(row) != len(data["columns"]) for row in data["rows"]):
            raise ValueError("The table is too wide for the budget, and was cut. Give a larger `budget_tokens`.")
        return [dict(zip(data["columns"], row, strict=True)) for row in data["rows"]]
