//! A call under way, and where it waits while its client asks the person.

use serde_json::{Map, Value};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::policy::SingleUse;
use crate::runtime::blocking;
use crate::tools::{Caller, Outcome, Progress, Question, Toolbox};

pub(super) type Parked = SingleUse<(Running, Question)>;

/// Dropping it cancels the call.
pub(super) struct Running {
    pub task: AbortOnDropHandle<Outcome>,
    pub questions: mpsc::Receiver<Question>,
    pub progress: mpsc::Receiver<Progress>,
}

impl Running {
    pub fn start(toolbox: Toolbox, tool: String, arguments: Map<String, Value>, can_ask: bool) -> Self {
        let (ask, questions) = mpsc::channel(1);
        let (tell, progress) = mpsc::channel(16);
        let caller = Caller { questions: can_ask.then_some(ask), progress: Some(tell) };
        let task = tokio::spawn(blocking::drive(async move { toolbox.call(&tool, arguments, caller).await }));
        Self { task: AbortOnDropHandle::new(task), questions, progress }
    }
}
