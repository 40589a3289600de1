//! Finds, starts or connects to a browser.

mod chromium_features;
pub(super) mod connect;
pub(super) mod extension;
pub(super) mod lanes;
pub(super) mod lazy;
pub(super) mod local;
pub(super) mod managed_cdp;
