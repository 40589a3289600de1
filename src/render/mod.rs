//! The token meter and the budget ladder.
