"""Calls an application's JSON API."""

import base64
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

    @classmethod
    def basic(cls, base: str, user: str, password: str) -> "Api":
        return cls(base, f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}")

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
