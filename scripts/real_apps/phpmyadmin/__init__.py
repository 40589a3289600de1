from .jobs import JOBS
from .server import PhpMyAdmin

__all__ = ["JOBS", "PhpMyAdmin"]
