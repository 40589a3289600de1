//! One question for a whole form.

use crate::browser::InputKind;
use crate::config::GateClass;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Actor, Element, Intent};
use crate::model::Flags;
use crate::policy::classify::{self, ActionKind};
use crate::policy::{Activity, Request};
use crate::session::Control;

impl Actor {
    /// If filling needs a person's yes, asks now for all of the call, its submission included. Else a write on the way
    /// will. Returns the first field, found afresh.
    pub async fn ask_once(
        &self,
        fields: &[(Element, String)],
        class: Option<GateClass>,
        submits: bool,
    ) -> Result<Element> {
        let (first, last) = (&fields[0].0, &fields[fields.len() - 1].0);
        if fields.len() > 1 || submits {
            let steps = fields.iter().map(|(_, shown)| shown.clone());
            self.cause().progress().plan = submits
                .then(|| "(the call fills in the form, and submits it)".to_owned())
                .into_iter()
                .chain(steps)
                .collect();
        }
        let gets_text = |field: &Element| field.node().has(Flags::EDITABLE) && !field.node().has(Flags::SECRET);
        let text = fields.iter().any(|(field, _)| gets_text(field)).then(String::new);
        let request = Request::new(Activity::Fill, &self.url_of(last)).with(class).carrying(text);
        // Fields in frames of several origins are asked about one by one, each under its own.
        let is_of_one_origin = fields.iter().all(|(field, _)| self.url_of(field).origin() == request.url.origin());
        if !is_of_one_origin || !self.supervisor.would_ask(&request) {
            return Ok(first.clone());
        }
        first.handle();
        let before = self.reach(last.clone(), InputKind::Keys).await?;
        let mut facts = before.action_facts(ActionKind::Submit, "");
        facts.form.iter_mut().flat_map(|form| &mut form.fields).for_each(|field| field.filled |= field.is_password());
        let finding = classify::action(&facts).filter(|_| submits);
        let destination = facts.form.as_ref().map(|form| format!("{} {}", form.method.to_uppercase(), form.action));
        let intent = Intent::new(
            request.with(finding.map(|finding| finding.class)),
            if submits { "fill in and submit a form" } else { "fill in a form" },
        );
        let intent = intent.on(Control { place: facts.heading.as_str().into(), ..Control::default() });
        let mut intent =
            intent.target(destination.unwrap_or_default()).listing(fields.iter().map(|it| it.1.clone()).collect());
        intent.request.destination = facts.form.as_ref().filter(|_| submits).and_then(|form| form.action.parse().ok());
        self.ask_about(intent).await?;
        let now = self.reach(self.refind(&before.element).await?, InputKind::Keys).await?;
        if (&now.facts.form, &now.facts.frame_url) != (&before.facts.form, &before.facts.frame_url) {
            return Err(Error::new(
                Code::TargetChanged,
                "The form changed while the person was asked, so nothing was done.",
            )
            .because(Reason::Swapped));
        }
        self.refind(first).await
    }
}
