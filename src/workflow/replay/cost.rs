//! What steps take from a session's budgets, so that a run is refused before it begins and not halfway.

use std::time::Instant;

use serde_json::{Value, json};

use crate::error::{Code, Error, Result};
use crate::pipeline::PageCall;
use crate::workflow::file::Step;

/// Each has its flag, `--max-` and its name.
const BUDGETS: [&str; 3] = ["actions", "navigations", "downloads"];

/// For each of [`BUDGETS`].
#[derive(Clone, Copy, Default)]
pub struct Cost([u64; 3]);

impl Cost {
    /// Without the pages that its actions load.
    pub fn least(call: &PageCall, steps: &[Step]) -> Self {
        let cost = |step: &Step| match step.tool.as_deref() {
            Some("navigate") => Self([0, 1, 0]),
            Some("download") => Self([0, 0, 1]),
            Some(tool) if tool != "handle_dialog" && call.pipeline.acts(tool, &json!(step.arguments)) => {
                let repeat = step.arguments.get("repeat").and_then(Value::as_u64).filter(|_| tool == "click");
                Self([repeat.unwrap_or(1), 0, 0])
            }
            _ => Self::default(),
        };
        steps.iter().map(cost).fold(Self::default(), Self::plus)
    }

    /// With a page for each form that is submitted, and each step that expects another address.
    pub fn likely(call: &PageCall, steps: &[Step]) -> Self {
        let loads = steps.iter().filter(|step| !step.is("navigate") && (step.submits() || step.leaves_page()));
        Self::least(call, steps).plus(Self([0, loads.count() as u64, 0]))
    }

    pub fn spent(call: &PageCall) -> Self {
        Self(usage(call).map(|(used, _)| used))
    }

    pub fn plus(self, other: Self) -> Self {
        self.with(other, u64::saturating_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.with(other, u64::saturating_sub)
    }

    pub fn min(self, other: Self) -> Self {
        self.with(other, u64::min)
    }

    pub fn times(self, count: usize) -> Self {
        self.with(Self([count as u64; 3]), u64::saturating_mul)
    }

    fn with(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|at| combine(self.0[at], other.0[at])))
    }

    /// `work` is the subject of the refusal's sentence.
    pub fn check(self, call: &PageCall, work: &str) -> Result<()> {
        let (mut short, mut flags, mut fits_afresh) = (Vec::new(), Vec::new(), true);
        for ((name, needed), (used, limit)) in BUDGETS.into_iter().zip(self.0).zip(usage(call)) {
            let left = limit.saturating_sub(used);
            if needed > left {
                short.push(format!("{needed} {name}, with {left} left"));
                flags.push(format!("--max-{name} {}", used.saturating_add(needed)));
                fits_afresh &= needed <= limit;
            }
        }
        if short.is_empty() {
            return Ok(());
        }
        let (short, flags) = (short.join(", and "), flags.join(" "));
        let error = Error::new(
            Code::BudgetExhausted,
            format!("{work} takes {short}, so it was not begun. Launch with {flags}."),
        );
        Err(if fits_afresh { error.hint(r#"manage_session(action="reset_budgets")"#) } else { error })
    }
}

/// What is used of each budget, and its limit.
fn usage(call: &PageCall) -> [(u64, u64); 3] {
    let report = call.session().budgets.lock().report(Instant::now());
    [report.actions, report.navigations, report.downloads].map(|usage| (usage.used, usage.limit))
}
