from .jobs import JOBS
from .server import WordPress

__all__ = ["JOBS", "WordPress"]
