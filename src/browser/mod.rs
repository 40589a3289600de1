//! Typed contexts, pages, input and network over the driver.
