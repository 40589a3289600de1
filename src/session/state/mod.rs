//! What the host, its clients and their sessions keep. Nothing here knows a session.

pub(super) mod aliases;
pub(super) mod cap;
pub(super) mod console;
pub(super) mod harvest;
pub(super) mod held_writes;
pub(super) mod holdings;
pub(super) mod inbox;
pub(super) mod offers;
pub(super) mod problems;
pub(super) mod recording;
pub(super) mod rules;
pub(super) mod stage;
pub(super) mod traffic;
pub(super) mod trail;
