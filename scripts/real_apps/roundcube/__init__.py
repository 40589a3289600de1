from .jobs import JOBS
from .server import Roundcube

__all__ = ["JOBS", "Roundcube"]
