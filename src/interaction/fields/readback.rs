//! Reads a written field back, and puts its earlier value back if it holds anything but what was asked.

use async_trait::async_trait;

use super::kind::{Content, FieldKind};
use super::meaning::{Match, dates};
use super::traces::{newly_beside, newly_shows};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::sequence::LateCheck;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::Flags;
use crate::model::text::clip;

const MAX_SHOWN: usize = 200;

pub struct Written {
    pub(super) kind: &'static dyn FieldKind,
    pub(super) field: Element,
    pub(super) entry: Entry,
    pub(super) before: Content,
    pub(super) wanted: Content,
}

/// A field as it is now.
struct Look {
    field: Element,
    held: Content,
    verdict: Match,
}

impl Written {
    fn is_secret(&self) -> bool {
        self.entry.secret.is_some() || self.field.node().has(Flags::SECRET)
    }

    /// `None` if the field is gone.
    async fn look(&self, actor: &Actor) -> Result<Option<Look>> {
        let (field, is_certain) = match actor.same_field(&self.field).await? {
            Some(field) => (Some(field), true),
            // Its own node may show another record by now, so that can confirm the value, and never refute it.
            None => (actor.same_node(&self.field).await?, false),
        };
        let Some(field) = field else { return Ok(None) };
        let held = self.kind.read(actor, &field).await?;
        let verdict = self.kind.compare(&field, &self.wanted, &held);
        Ok(Some(Look { field, held, verdict }).filter(|_| is_certain || verdict != Match::Different))
    }
}

#[async_trait]
impl LateCheck for Written {
    async fn run(&self, interaction: &mut Interaction) -> Result<()> {
        match interaction.look_at(self).await? {
            Some(look) if look.verdict == Match::Different => {
                let mut refusal = interaction.reject(self, &look).await;
                refusal.message.push_str(" That showed only once every field was filled.");
                return Err(refusal);
            }
            Some(look) if look.verdict == Match::Reformatted && !self.is_secret() => {
                let line = format!("{} keeps it as {}", look.field.handle(), excerpt(self, &look.held));
                let (wanted, held) = (self.kind.text_of(&self.wanted), self.kind.text_of(&look.held));
                match dates::order_in(&wanted, &held) {
                    Some(order)
                        if interaction.puts_day_first(&look.field).await != Some(order == dates::Order::DayFirst) =>
                    {
                        interaction.remarks.is_unverified = true;
                        interaction.remarks.add(format!("{line}, which is that date only if {order}"));
                    }
                    _ => interaction.remarks.add(line),
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Actor {
    /// The field as it is now, also where its value has renamed it. `None` if it is gone.
    pub(in crate::interaction) async fn same_field(&self, field: &Element) -> Result<Option<Element>> {
        match self.refind(field).await {
            Err(error) if error.code == Code::TargetChanged => self.same_node(field).await,
            Err(error) if matches!(error.code, Code::StaleAnchor | Code::NotFound) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub(super) async fn same_node(&self, element: &Element) -> Result<Option<Element>> {
        let reading = self.read().await?;
        let is_same_document = reading.snapshot.document == element.reading.snapshot.document;
        let ix = reading.snapshot.by_id(element.node().id).filter(|_| is_same_document);
        Ok(ix.map(|ix| Element { reading, ix }))
    }
}

impl Interaction {
    /// The field after the page has answered; `None` if it went away.
    pub(super) async fn afterwards(&mut self, field: &Element) -> Result<Option<Element>> {
        self.settle().await?;
        let actor = self.actor.clone();
        Ok(self.unless_leaving(actor.same_field(field)).await?.flatten())
    }

    /// A first look, which waits for the page only if the value is not there yet.
    pub(super) async fn read_back(&mut self, written: Written) -> Result<()> {
        let mut look = self.look_at(&written).await?;
        if look.as_ref().is_none_or(|look| look.verdict == Match::Different) {
            self.settle().await?;
            look = self.look_at(&written).await?;
        }
        match look {
            None if self.shows_in_its_place(&written).await => {}
            None => self.remarks.unverified(&written.field, "it went away"),
            Some(look) if look.verdict == Match::Different => return Err(self.reject(&written, &look).await),
            Some(look) => self.written.push((look.field.handle(), Box::new(Written { field: look.field, ..written }))),
        }
        Ok(())
    }

    /// By the field's placeholder, or else by its page's language.
    async fn puts_day_first(&mut self, field: &Element) -> Option<bool> {
        let page = self.actor.page().clone();
        match dates::in_pattern("2001-02-03", &field.node().extra().placeholder) {
            Some(sample) => Some(sample.starts_with("03")),
            None => self.unless_leaving(page.puts_day_first(field.node().id)).await.ok().flatten().flatten(),
        }
    }

    async fn shows_in_its_place(&mut self, written: &Written) -> bool {
        let actor = self.actor.clone();
        let Ok(Some(now)) = self.unless_leaving(actor.read()).await else { return false };
        newly_shows(&written.field.reading.snapshot, &now.snapshot, &written.kind.text_of(&written.wanted))
    }

    async fn look_at(&mut self, written: &Written) -> Result<Option<Look>> {
        let actor = self.actor.clone();
        let mut look = self.unless_leaving(written.look(&actor)).await;
        for _ in 0..4 {
            if look.as_ref().is_err_and(|error| error.is(Reason::Detached)) {
                look = self.unless_leaving(written.look(&actor)).await;
            }
        }
        look.map(Option::flatten)
    }

    async fn reject(&mut self, written: &Written, look: &Look) -> Error {
        if written.entry.secret.is_some() {
            self.actor.vault().insert(&written.kind.text_of(&look.held));
        }
        let message = "The field did not keep the value: the page discarded, cut or changed it.";
        let kept = match written.is_secret() {
            true => String::new(),
            false => format!("\nit kept {}", excerpt(written, &look.held)),
        };
        let refusal = Error::new(Code::ValidationFailed, message).because(Reason::InputDiscarded);
        self.put_back(written, refusal.page_text(format!("{}{kept}", look.field.line()))).await
    }

    /// Restores the field if it has changed, and says in the refusal how that went.
    pub(super) async fn put_back(&mut self, written: &Written, mut refusal: Error) -> Error {
        let earlier = Written {
            kind: written.kind,
            field: written.field.clone(),
            entry: written.entry.restoring(&written.before),
            before: Content::new(),
            wanted: written.before.clone(),
        };
        let Ok(Some(changed)) = self.look_at(&earlier).await else { return refusal };
        if changed.verdict == Match::Same {
            return showing(refusal, written, Some(&changed));
        }
        let restoring = written.kind.restore(self, &changed.field, &earlier.entry, &changed.held).await;
        let settling = self.settle().await;
        // A person's no to a write matters more than the field.
        if let Some(stopped) =
            [restoring, settling].into_iter().filter_map(Result::err).find(|it| it.is(Reason::Declined))
        {
            return stopped;
        }
        let now = self.look_at(&earlier).await.ok().flatten();
        refusal.message.push_str(match &now {
            Some(now) if now.verdict != Match::Different && left_beside(written, now).is_none() => {
                " Its earlier value was put back."
            }
            Some(now) if now.verdict != Match::Different => {
                " A part of the text stays beside the field, and was not removed."
            }
            _ => " Its earlier value could not be put back.",
        });
        showing(refusal, written, now.as_ref())
    }
}

/// A refusal's line for the field must show it as it is left.
fn showing(refusal: Error, written: &Written, now: Option<&Look>) -> Error {
    let own = format!("{} ", written.field.handle());
    let text = refusal.page_text.as_deref().unwrap_or_default();
    let is_current = |line: &&str| now.is_some_and(|now| line.starts_with(&format!("{} ", now.field.handle())));
    let details = text.lines().filter(|line| !line.starts_with(&own) && !is_current(line)).map(str::to_owned);
    let left = now.and_then(|now| left_beside(written, now));
    let lines: Vec<String> = now.map(|now| now.field.line()).into_iter().chain(details).chain(left).collect();
    refusal.page_text(lines.join("\n"))
}

fn left_beside(written: &Written, now: &Look) -> Option<String> {
    let left = newly_beside(&written.field, &now.field, &written.entry.text());
    (!left.is_empty() && !written.is_secret()).then(|| format!("new beside it: {}", clip(&left.join(", "), MAX_SHOWN)))
}

/// Of a long text, the place where it first differs.
fn excerpt(written: &Written, held: &Content) -> String {
    let (wanted, held) = (written.kind.text_of(&written.wanted), written.kind.text_of(held));
    let common = wanted.chars().zip(held.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if held.chars().count() > MAX_SHOWN { common.saturating_sub(40) } else { 0 };
    let rest: String = held.chars().skip(skipped).take(2 * MAX_SHOWN).collect();
    format!("{:?}", format!("{}{}", if skipped > 0 { "…" } else { "" }, clip(&rest, MAX_SHOWN)))
}
