//! Plain data that several modules share: a page's snapshot, handles, locations and text helpers.

pub mod form_fields;
mod handle;
mod location;
mod metadata;
mod node;
pub(crate) mod packed;
#[cfg(test)]
pub mod sample;
mod snapshot;
pub mod text;
mod twin_context;
mod twin_label;
mod twins;
mod url_pattern;

pub use handle::{Handle, HandleKind};
pub use location::{Location, Point};
pub use metadata::Metadata;
pub use node::{Flags, Kind, Node, NodeIx};
#[cfg(test)]
pub use snapshot::HoverSwap;
pub use snapshot::{ScrollPosition, Snapshot};
pub use twins::Twins;
pub use url_pattern::UrlPattern;
#[cfg(test)]
pub use {metadata::Relation, node::Extra};
