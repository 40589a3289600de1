//! Files that Porthole writes.
