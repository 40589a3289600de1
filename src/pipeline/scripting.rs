//! What a call needs of the pipeline to run a script.

use std::sync::atomic::Ordering;

use super::Call;
use crate::error::{Code, Error};
use crate::policy::Grant;

impl Call {
    /// From here on a yes to an ordinary write covers others of its shape. `grants` are those from before a pause.
    pub fn begin_script(&self, grants: Vec<Grant>) {
        self.keep_steps_brief();
        self.shared.is_script.store(true, Ordering::Relaxed);
        self.client().consent.give_to_call(self.cause.call, grants);
    }

    /// Takes what the person has allowed the script, for the call that resumes it.
    pub fn suspend_script(&self) -> Vec<Grant> {
        self.client().consent.take_from_call(self.cause.call)
    }

    pub(super) fn is_script(&self) -> bool {
        self.shared.is_script.load(Ordering::Relaxed)
    }

    pub(super) fn note_no(&self, error: &Error) {
        if error.code == Code::ConfirmationRequired {
            *self.shared.no.lock() = Some(error.clone());
        }
    }

    /// A question that did not get a yes, even one about an earlier step's late write, which fails no step.
    pub fn take_no(&self) -> Option<Error> {
        self.shared.no.lock().take()
    }
}
