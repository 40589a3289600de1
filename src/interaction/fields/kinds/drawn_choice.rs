//! A select, a list or a field with suggestions that the page draws itself.

use async_trait::async_trait;

use crate::browser::{Caret, Commit};
use crate::error::{Code, Result};
use crate::interaction::fields::drawn_list::{DrawnList, is_ticked, label_of, options_inside};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::{self, Match};
use crate::interaction::fields::options::{has_words, no_such_option, pick};
use crate::interaction::{Actor, Click, Element, Entry, Interaction};
use crate::model::text::{clip, fold};
use crate::model::{Flags, Kind};

const MAX_UNTICKED: usize = 200;

pub struct DrawnChoice;

#[async_trait]
impl FieldKind for DrawnChoice {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        let node = field.node();
        let opens = &*node.role == "button" && node.has(Flags::EXPANDED | Flags::COLLAPSED);
        entry.is_choice() && (opens || matches!(&*node.role, "combobox" | "listbox" | "clickable"))
    }

    async fn read(&self, _: &Actor, field: &Element) -> Result<Content> {
        Ok(shown_in(field))
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation> {
        let list = DrawnList::of(field, entry);
        let mut choosing = Choosing { interaction, field, entry, list, labels: Vec::new(), is_ticked: false };
        let chosen = choosing.choose_all().await;
        if chosen.as_ref().err().is_none_or(|error| matches!(error.code, Code::NotFound | Code::ValidationFailed)) {
            choosing.list.close(choosing.interaction).await?;
        }
        chosen?;
        choosing.expectation(before).await
    }
}

struct Choosing<'a> {
    interaction: &'a mut Interaction,
    field: &'a Element,
    entry: &'a Entry,
    list: DrawnList<'a>,
    /// What has been chosen.
    labels: Content,
    /// The list itself showed just these as ticked.
    is_ticked: bool,
}

impl Choosing<'_> {
    async fn choose_all(&mut self) -> Result<()> {
        let values: Vec<&String> = self.entry.values.iter().filter(|value| !value.is_empty()).collect();
        let kept = self.drop_chips(&values).await?;
        for value in &values {
            // Choosing it again would take it off.
            let label = if kept.contains(&fold(value)) { (*value).clone() } else { self.choose(value).await? };
            self.labels.push(label);
        }
        match values.is_empty() && !self.field.node().has(Flags::MULTIPLE) {
            true => self.clear().await,
            false => self.untick_others().await,
        }
    }

    /// Backspace takes off the last chip, in nearly every library. Returns those that are left.
    async fn drop_chips(&mut self, values: &[&String]) -> Result<Content> {
        let chips =
            |field: &Element| -> Content { field.node().extra().chosen.iter().map(|chip| fold(chip)).collect() };
        let mut held = chips(self.field);
        let mut patience = 2;
        while patience > 0 && !held.iter().all(|chip| values.iter().any(|value| fold(value) == *chip)) {
            let Some(filter) = self.list.filter(self.interaction).await? else { break };
            self.interaction.edit(&filter, self.entry, Caret::End, &["Backspace"]).await?;
            // Some hand the chip's text back for editing.
            if let Some(filter) = self.list.filter(self.interaction).await? {
                self.list.type_into(self.interaction, &filter, "").await?;
            }
            let now = self.interaction.afterwards(self.field).await?.as_ref().map(chips).unwrap_or_default();
            // The first press may only mark the chip.
            patience = if now.len() < held.len() { 2 } else { patience - 1 };
            held = now;
        }
        Ok(held)
    }

    /// A select that can be emptied takes Backspace for it, unless its options are ticked one by one.
    async fn clear(&mut self) -> Result<()> {
        let filter = self.list.filter(self.interaction).await?;
        let (target, caret) = filter.map_or((self.field.clone(), Caret::Keep), |filter| (filter, Caret::All));
        self.interaction.edit(&target, self.entry, caret, &["Backspace"]).await?;
        self.interaction.commit(Commit::Leave).await?;
        self.untick_others().await
    }

    /// Returns the label of what was chosen.
    async fn choose(&mut self, value: &str) -> Result<String> {
        if let Some(option) = self.find(value).await? {
            return self.click(&option).await.map(|()| label_of(&option));
        }
        let offered = self.list.offered.clone();
        if let Some(option) = self.list.creating(value) {
            return self.click(&option).await.map(|()| value.to_owned());
        }
        let partial = pick(offered.iter().map(String::as_str), value).filter(|picked| picked.suits(self.entry));
        let partial = partial.map(|picked| &offered[picked.index()]);
        if self.keeps_free_text(value).await? {
            if let Some(first) = partial.or(offered.first()) {
                let handle = self.field.handle();
                self.interaction
                    .remarks
                    .add(format!("{handle} keeps it as free text, and suggested {:?}", clip(first, 100)));
            }
            return Ok(value.to_owned());
        }
        if let Some(label) = partial {
            let mut option = self.list.search(self.interaction, label).await?;
            if option.is_none() {
                self.list.close(self.interaction).await?;
                self.find(value).await?;
                option = self.list.search(self.interaction, label).await?;
            }
            if let Some(option) = option {
                self.click(&option).await?;
                self.interaction.completed(self.field, value, label);
                return Ok(label.clone());
            }
        }
        // Unfiltered, the list says what there is to choose.
        if let Some(filter) = self.list.filter(self.interaction).await? {
            self.list.type_into(self.interaction, &filter, "").await?;
        }
        let offered = match offered.is_empty() && self.list.open(self.interaction).await.is_ok() {
            true => self.list.look(self.interaction).await?.iter().map(label_of).collect(),
            false => offered,
        };
        let now = self.interaction.actor.same_field(self.field).await?.unwrap_or(self.field.clone());
        let mut refusal = no_such_option(&now, offered.iter().map(String::as_str));
        if offered.is_empty() && now.node().has(Flags::EDITABLE) {
            refusal.message.push_str(" If it takes entries of your own, use type_text with press_enter.");
        }
        Err(refusal)
    }

    /// Opens or filters the list, and looks for the option with just that text.
    async fn find(&mut self, value: &str) -> Result<Option<Element>> {
        let mut filter = self.list.filter(self.interaction).await?;
        if filter.is_none() {
            self.list.open(self.interaction).await?;
            let options = self.list.look(self.interaction).await?;
            let is_shown = options.iter().any(|option| fold(&label_of(option)) == fold(value));
            // The list may come with a search box, and load its options only for what is typed there.
            filter = self.list.filter(self.interaction).await?.filter(|_| !is_shown);
        }
        if let Some(filter) = filter {
            self.list.type_into(self.interaction, &filter, value).await?;
        }
        self.list.search(self.interaction, value).await
    }

    /// A field that only suggests keeps what was typed when it is left. A select drops it.
    async fn keeps_free_text(&mut self, value: &str) -> Result<bool> {
        let node = self.field.node();
        if !node.has(Flags::EDITABLE) || node.has(Flags::READ_ONLY | Flags::MULTIPLE) || self.entry.values.len() > 1 {
            return Ok(false);
        }
        self.interaction.commit(Commit::Leave).await?;
        let Some(now) = self.interaction.afterwards(self.field).await? else { return Ok(false) };
        let held = self.interaction.actor.page().field_content(now.node().id).await?;
        Ok(meaning::compare(value, &held, false) != Match::Different)
    }

    async fn click(&mut self, option: &Element) -> Result<()> {
        let has_chips = self.field.node().has(Flags::EDITABLE) || !self.field.node().extra().chosen.is_empty();
        let toggles = self.list.is_multiple() && !has_chips || &*self.field.node().role == "listbox";
        if !(toggles && is_ticked(option)) {
            self.interaction.click(option.clone(), &Click::default()).await?;
        }
        Ok(())
    }

    /// For a multiple choice that still holds more than was asked.
    async fn untick_others(&mut self) -> Result<()> {
        let Some(now) = self.interaction.afterwards(self.field).await? else { return Ok(()) };
        let is_multiple = self.list.is_multiple() || now.node().has(Flags::MULTIPLE) || self.labels.len() != 1;
        if !is_multiple || pieces(&shown_in(&now)) == pieces(&self.labels) {
            return Ok(());
        }
        let mut unticked = Content::new();
        for _ in 0..MAX_UNTICKED {
            self.list.open(self.interaction).await?;
            let ticked: Vec<Element> =
                self.list.look(self.interaction).await?.iter().filter(|it| is_ticked(it)).cloned().collect();
            let Some(other) = ticked.iter().find(|option| !self.labels.contains(&label_of(option))) else {
                self.is_ticked = self.list.is_multiple() && ticked.len() == self.labels.len();
                break;
            };
            if !self.list.is_multiple() && !now.node().has(Flags::MULTIPLE) || unticked.contains(&label_of(other)) {
                break;
            }
            unticked.push(label_of(other));
            self.interaction.click(other.clone(), &Click::default()).await?;
            self.interaction.settle().await?;
        }
        Ok(())
    }

    /// A control may show its choice shortened, in a sentence, somewhere else, or not at all.
    async fn expectation(self, before: &Content) -> Result<Expectation> {
        let Some(now) = self.interaction.afterwards(self.field).await? else { return Ok(WENT_AWAY) };
        let (held, labels) = (shown_in(&now), self.labels);
        let has_changed = held != *before && !held.concat().is_empty();
        let is_another = |text: &String| self.list.offered.contains(text) && !labels.contains(text);
        let is_akin = |(text, label): (&String, &String)| has_words(text, label) || has_words(label, text);
        let is_shortened =
            held.len() == labels.len() && held.iter().zip(&labels).all(is_akin) && !held.iter().any(is_another);
        if pieces(&held) == pieces(&labels) || self.is_ticked || is_shortened && (has_changed || !now.node().is_field())
        {
            return Ok(Expectation::Holds(now, held));
        }
        let count = |field: &Element, label: &str| {
            let nodes =
                field.reading.snapshot.nodes.iter().filter(|node| node.kind != Kind::Hidden && &*node.role != "option");
            nodes.filter(|node| has_words(&node.name, label)).count()
        };
        let is_chips = now.node().has(Flags::MULTIPLE);
        Ok(match () {
            () if held.iter().any(is_another) || is_chips => Expectation::Holds(now, labels),
            () if !labels.is_empty() && labels.iter().all(|it| count(&now, it) > count(self.field, it)) => {
                Expectation::Seen
            }
            () if has_changed && labels.len() == 1 => Expectation::Unreadable("it shows the choice in other words"),
            () if now.node().is_field() && now.node().value.is_some() => Expectation::Holds(now, labels),
            () => Expectation::Unreadable("it does not show its choice"),
        })
    }
}

fn shown_in(field: &Element) -> Content {
    let node = field.node();
    match node.value.as_deref() {
        _ if &*node.role == "listbox" => options_inside(field).filter(is_ticked).map(|it| label_of(&it)).collect(),
        _ if !node.extra().chosen.is_empty() => node.extra().chosen.clone(),
        value => vec![value.unwrap_or(&node.name).to_owned()],
    }
}

/// Several choices may be drawn as one text, with commas.
fn pieces(content: &Content) -> Content {
    let mut pieces: Content =
        content.iter().flat_map(|text| text.split(',')).map(fold).filter(|it| !it.is_empty()).collect();
    pieces.sort();
    pieces
}
