"""The exceptions that do not depend on the list of codes."""

from typing import Any, ClassVar

from ._result import Result


class PortholeError(Exception):
    """Any failure of this package."""


class ServerError(PortholeError):
    """The server could not be started or reached, or it ended."""


class Refusal(PortholeError):
    """A call that the server refused. Each code has a subclass in `porthole.errors`."""

    code: str = ""
    _by_code: ClassVar[dict[str, type["Refusal"]]] = {}

    def __init_subclass__(cls) -> None:
        Refusal._by_code.setdefault(cls.code, cls)

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        error: dict[str, Any] = result.header.get("error", {})
        self.result = result
        self.code = error.get("code", self.code)
        self.message: str = error.get("message", result.text)
        self.hint: str = error.get("hint", "")
        self.reason: str | None = error.get("reason")
        self.retryable: bool = error.get("retryable", False)

    def __str__(self) -> str:
        return self.message

    @staticmethod
    def of(result: Result) -> "Refusal":
        return Refusal._by_code.get(result.header.get("error", {}).get("code"), Refusal)(result)
