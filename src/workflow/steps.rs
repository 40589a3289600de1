//! The step runner: one call makes other calls, each through the whole pipeline and its gates.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use crate::error::{Code, Error, Result};
use crate::interaction::ActionOutcome;
use crate::pipeline::{FORWARDED_PREFIX, Image, PageCall};

/// Tools that only move or prepare a page. Any other that does not act is a read.
pub const STEERING: [&str; 6] = ["navigate", "wait_for", "scroll", "emulate", "load_auth_state", "manage_tabs"];
/// Tools that run steps themselves.
const FRONTS: [&str; 3] = ["batch", "run_script", "run_workflow"];

#[derive(Clone)]
pub struct ToolCall {
    pub tool: String,
    pub arguments: Map<String, Value>,
}

pub struct StepOutcome {
    /// Only what the server wrote, as the footer is.
    pub header: Map<String, Value>,
    /// What a page wrote, redacted. It must leave inside a fence.
    pub text: String,
    pub footer: String,
    pub images: Vec<Image>,
    /// What the step did to its page, if it acted or navigated.
    pub action: Option<ActionOutcome>,
}

#[derive(Clone, Copy, Default)]
pub struct Limits {
    /// For each step that sets no `timeout_ms` of its own.
    pub step_ms: Option<u64>,
    /// No step begins later than this after the first.
    pub total_ms: Option<u64>,
}

/// A step runs on the page where the one before it ended, under the outer call's lock and clock.
pub struct StepRunner<'a> {
    call: &'a PageCall,
    limits: Limits,
    began: Option<Instant>,
}

impl<'a> StepRunner<'a> {
    pub fn new(call: &'a PageCall, limits: Limits) -> Self {
        Self { call, limits, began: None }
    }

    /// Whether a step is well formed, without running it.
    pub fn check(&self, step: &ToolCall) -> Result<()> {
        refuse_fronts(&step.tool)?;
        self.call.pipeline.check(&step.tool, step.arguments.clone())
    }

    pub fn is_read(&self, ToolCall { tool, arguments }: &ToolCall) -> bool {
        !STEERING.contains(&&**tool) && tool != "handle_dialog" && !self.call.pipeline.acts(tool, &json!(arguments))
    }

    pub async fn run(&mut self, ToolCall { tool, mut arguments }: ToolCall) -> Result<StepOutcome> {
        refuse_fronts(&tool)?;
        let is_over = |limit: &u64| self.began.is_some_and(|began| began.elapsed() >= Duration::from_millis(*limit));
        if let Some(limit) = self.limits.total_ms.filter(is_over) {
            let message = format!("It was not begun: the {}'s {limit} ms are over.", self.call.name());
            return Err(Error::new(Code::Timeout, message));
        }
        self.began.get_or_insert_with(Instant::now);
        if let Some(limit) = self.limits.step_ms.filter(|_| !tool.starts_with(FORWARDED_PREFIX)) {
            arguments.entry("timeout_ms").or_insert(limit.into());
        }
        let reply = self.call.nested(&tool, arguments).await?;
        if let Some(selected) = reply.header.get("page").and_then(Value::as_str).filter(|_| tool == "manage_tabs") {
            let (session, tab) = self.call.client().tab(Some(selected), None)?;
            self.call.enter(session, tab).await?;
        }
        let text = self.call.vault().reveal(&reply.body);
        Ok(StepOutcome {
            header: reply.header,
            text,
            footer: reply.footer,
            images: reply.images,
            action: reply.outcome,
        })
    }
}

fn refuse_fronts(tool: &str) -> Result<()> {
    if FRONTS.contains(&tool) { Err(Error::bad_params(format!("{tool} cannot be a step."))) } else { Ok(()) }
}
