from .jobs import JOBS
from .server import Streamlit

__all__ = ["JOBS", "Streamlit"]
