"""Compares an application's user data with what it was at the last look."""

from collections import Counter
from collections.abc import Iterator

from ..app import App
from ..stores import Row, Tables, without

MOST_LINES = 12
WIDTH = 400


class Watch:
    def __init__(self, app: App) -> None:
        self._app = app
        self._tables = self._read()
        self._logged = len(app.requests())

    def look(self) -> list[str]:
        """What changed since the last look, and the requests that came meanwhile. Nothing if nothing changed."""
        before, self._tables = self._tables, self._read()
        requests = self._app.requests()[self._logged :]
        self._logged += len(requests)
        rows = [
            line
            for name in sorted({*before, *self._tables})
            for line in _differences(name, before.get(name, []), self._tables.get(name, []))
        ]
        # The likeliest causes first.
        requests.sort(key=lambda line: line.startswith("GET "))
        return [*_some(rows), *_some([f"got {line}" for line in requests])] if rows else []

    def _read(self) -> Tables:
        return without(self._app.stored(), self._app.left_out)


def _differences(table: str, before: list[Row], after: list[Row]) -> Iterator[str]:
    """A row whose first column stayed is shown by the columns that changed."""
    if before == after:
        return
    gone, new = _only_in(before, after), _only_in(after, before)
    for old in gone:
        key = next(iter(old.items()))
        if twin := next((row for row in new if key in row.items() and row.keys() == old.keys()), None):
            new.remove(twin)
            changes = [f"{name}: {old[name]!r} -> {twin[name]!r}" for name in old if old[name] != twin[name]]
            yield f"~ {table} {key[0]}={key[1]!r}: {', '.join(changes)}"
        else:
            yield f"- {table} {old}"
    yield from (f"+ {table} {row}" for row in new)


def _only_in(rows: list[Row], others: list[Row]) -> list[Row]:
    by_text = {repr(row): row for row in rows}
    return [by_text[text] for text in (Counter(map(repr, rows)) - Counter(map(repr, others))).elements()]


def _some(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - MOST_LINES} more"] if len(lines) > MOST_LINES else []
    return [line[:WIDTH] for line in lines[:MOST_LINES]] + more
