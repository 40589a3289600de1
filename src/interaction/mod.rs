//! What a person does on a page, typed: no JSON, and no tools.
//!
//! An action flows one way, and each stage's type is made only by the stage before it:
//!
//! ```text
//! Location -> Target -> AuthorisedAction -> Performed -> ActionOutcome
//!           resolve    judge, ask, recheck   send input   settle, read back
//! ```

mod actor;
mod aiming;
mod authorising;
mod element;
mod fields;
mod gesture;
mod input;
mod intent;
mod navigation;
mod observing;
pub(crate) mod person;
mod sequence;
mod stakes;
pub(crate) mod sweep;

pub(crate) use actor::Showing;
pub use actor::{Actor, Note, Supervisor};
pub use aiming::frames::not_entered;
pub use aiming::misses::{ambiguous, not_found};
pub use element::Element;
pub use gesture::Gesture;
pub use input::dragging::Destination;
pub use input::entry::{Entry, Format, Place, literal_password};
pub use input::keys;
pub use input::pointer::Click;
pub use input::submitting::Submit;
pub use intent::Intent;
use observing::acted_on::ActedOn;
pub use observing::observation::Observation;
pub use observing::outcome::{ActionOutcome, PageChange};
pub use sequence::Interaction;
