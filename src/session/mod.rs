//! The registry of sessions and tabs.
