"""Scripted jobs in applications that others wrote. `scripts/apps` runs them."""
