//! A call under way, and where it waits while its client asks the person.

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::policy::SingleUse;
use crate::tools::{Outcome, Progress, Question};

pub(super) type Parked = SingleUse<(Running, Question)>;

/// Dropping it cancels the call.
pub(super) struct Running {
    pub task: AbortOnDropHandle<Outcome>,
    pub questions: mpsc::Receiver<Question>,
    pub progress: mpsc::Receiver<Progress>,
}
