//! Durable refs: which element a handle means now.
