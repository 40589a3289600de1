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
    pub task: AbortOnDropHandle<Result<Outcome, NoSuchTool>>,
    pub questions: mpsc::Receiver<Question>,
    pub progress: mpsc::Receiver<Progress>,
    /// The last progress that the client was told of.
    told: Option<f64>,
}

/// The refusal of a name that is no tool's under any settings.
pub(super) struct NoSuchTool(pub Outcome);

impl Running {
    pub fn start(toolbox: Toolbox, tool: String, arguments: Map<String, Value>, can_ask: bool) -> Self {
        let (ask, questions) = mpsc::channel(1);
        let (tell, progress) = mpsc::channel(16);
        let caller = Caller { questions: can_ask.then_some(ask), progress: Some(tell) };
        let task = tokio::spawn(blocking::drive(async move {
            let outcome = toolbox.call(&tool, arguments, caller).await;
            if outcome.is_error && toolbox.catalogue.lacks(&tool) { Err(NoSuchTool(outcome)) } else { Ok(outcome) }
        }));
        Self { task: AbortOnDropHandle::new(task), questions, progress, told: None }
    }

    /// An install and each nested call count from their own zero, but a request's progress must only rise.
    pub fn rising(&mut self, mut progress: Progress) -> Progress {
        if let Some(told) = self.told.filter(|told| progress.done <= *told) {
            progress.done = told + 0.001;
            progress.total = progress.total.filter(|total| *total >= progress.done);
        }
        self.told = Some(progress.done);
        progress
    }
}
