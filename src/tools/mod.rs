//! The tool catalogue and the one call pipeline.
