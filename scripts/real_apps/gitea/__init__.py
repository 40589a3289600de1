from .jobs import JOBS
from .server import Gitea

__all__ = ["JOBS", "Gitea"]
