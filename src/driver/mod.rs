//! Playwright's driver: install, spawn, wire and object tree.
