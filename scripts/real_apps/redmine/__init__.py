from .jobs import JOBS
from .server import Redmine

__all__ = ["JOBS", "Redmine"]
