//! Plain data that several modules share.
