//! Files on their way between a site and the disk.

mod decoding;
pub mod fetching;
pub mod saved_login;
pub mod saving;
pub mod uploads;
