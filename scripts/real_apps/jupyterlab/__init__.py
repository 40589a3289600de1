from .jobs import JOBS
from .server import JupyterLab

__all__ = ["JOBS", "JupyterLab"]
