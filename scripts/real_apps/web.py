"""Calls an application's JSON API."""

import json
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any

from .processes import SetupError

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Api:
    base: str
    authorization: str

    def __call__(self, method: str, path: str, **body: object) -> Any:
        """A GET of what does not exist gives None."""
        headers = {"Authorization": self.authorization, "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        try:
            with DIRECT.open(urllib.request.Request(self.base + path, data, headers, method=method), timeout=60) as got:
                return json.loads(got.read() or "null")
        except urllib.error.HTTPError as error:
            if (method, error.code) == ("GET", 404):
                return None
            raise SetupError(f"{method} {path} gave {error.code}: {error.read()[:500]!r}") from error
