//! What a person does on a page, typed: no JSON, and no tools.
//!
//! An action flows one way, and each stage's type is made only by the stage before it:
//!
//! ```text
//! Location -> Target -> AuthorisedAction -> Performed -> ActionOutcome
//!           resolve    judge, ask, recheck   send input   settle, read back
//! ```

mod acted_on;
mod actor;
mod authorised;
mod caused;
mod dialogs;
mod dragging;
mod element;
mod entry;
mod fields;
mod forms;
mod frames;
mod gesture;
mod intent;
mod keyboard;
pub mod keys;
mod locating;
mod misses;
mod navigation;
mod observation;
mod outcome;
mod pointer;
mod polls;
mod remarks;
mod sequence;
mod settling;
mod showing;
mod submitting;
mod summary;
pub(crate) mod sweep;
mod target;
mod walls;
mod write_review;

use acted_on::ActedOn;
pub(crate) use actor::Showing;
pub use actor::{Actor, Supervisor};
pub use dragging::Destination;
pub use element::Element;
pub use entry::{Entry, Format, literal_password};
pub use frames::not_entered;
pub use gesture::Gesture;
pub use intent::Intent;
pub use misses::ambiguous;
pub use observation::Observation;
pub use outcome::{ActionOutcome, PageChange};
pub use pointer::Click;
pub use sequence::Interaction;
pub use submitting::Submit;
