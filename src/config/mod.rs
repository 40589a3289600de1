//! One table of settings, from raw strings to validated values.
