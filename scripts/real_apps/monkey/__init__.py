from .trial import run

__all__ = ["run"]
