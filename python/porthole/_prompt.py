"""A question that the server has for a person."""

from dataclasses import dataclass
from enum import Enum


class Answer(Enum):
    NO = "no"
    YES = "yes"
    YES_AND_REMEMBER = "yes_and_remember"


@dataclass(frozen=True)
class Prompt:
    message: str
    """What is about to happen. Its lines that begin with `>` are a page's words."""
    choices: tuple[str, ...]
    """The labels for no and for yes."""
    can_remember: bool
