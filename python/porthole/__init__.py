"""A typed client of Porthole, the browser server: `Porthole`, and `AsyncPorthole` with the same methods."""

from . import errors
from ._async import AsyncPorthole, AsyncTab
from ._prompt import Answer, Prompt
from ._result import Image, Result
from ._retry import retry, retry_async
from ._sync import Porthole, Tab
from .errors import PortholeError, Refusal, ServerError

__all__ = [
    "Answer",
    "AsyncPorthole",
    "AsyncTab",
    "Image",
    "Porthole",
    "PortholeError",
    "Prompt",
    "Refusal",
    "Result",
    "ServerError",
    "Tab",
    "errors",
    "retry",
    "retry_async",
]
