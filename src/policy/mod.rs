//! Pure safety decisions: gates, origins, secrets and budgets.
