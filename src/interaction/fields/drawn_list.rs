//! The list of a select that the page draws: opening it, looking through it, and closing it.

use super::options::{Picked, pick};
use super::typing::takes_text;
use crate::browser::{Caret, Commit, InputKind, Scroll};
use crate::error::Result;
use crate::interaction::{Click, Element, Entry, Gesture, Intent, Interaction};
use crate::model::text::fold;
use crate::model::{Flags, Kind, NodeIx, Snapshot};
use crate::policy::{Activity, Request};

const OPTION_ROLES: [&str; 5] = ["option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem"];
const MAX_SCROLLS: usize = 60;
const FEWEST_IN_LONG_LIST: usize = 6;
/// A list that shows more options than this has drawn them all.
const MOST_DRAWN: usize = 30;
const MAX_CHIP_NODES: usize = 60;
const WHEEL_PX: f64 = 180.0;

pub struct DrawnList<'a> {
    /// From before the list opened, so that what is new can be told.
    field: &'a Element,
    entry: &'a Entry,
    /// The options at the last look.
    shown: Vec<Element>,
    /// The labels met in the last search.
    pub offered: Vec<String>,
}

impl<'a> DrawnList<'a> {
    pub fn of(field: &'a Element, entry: &'a Entry) -> Self {
        Self { field, entry, shown: Vec::new(), offered: Vec::new() }
    }

    /// Whether its options say that they are ticked one by one.
    pub fn is_multiple(&self) -> bool {
        self.shown.first().is_some_and(|option| {
            let snapshot = &option.reading.snapshot;
            let is_box = |ix: NodeIx| matches!(&*snapshot[ix].role, "checkbox" | "menuitemcheckbox");
            snapshot.span(option.ix).any(is_box)
                || snapshot.enclosing(option.ix, |it| it.has(Flags::MULTIPLE)).is_some()
        })
    }

    /// The options as they are once the page has settled.
    pub async fn look(&mut self, interaction: &mut Interaction) -> Result<&[Element]> {
        let reading = interaction.settled().await?;
        let options = options_of(self.field, &reading.snapshot);
        self.shown = options.into_iter().map(|ix| Element { reading: reading.clone(), ix }).collect();
        Ok(&self.shown)
    }

    async fn is_open(&self, interaction: &mut Interaction) -> Result<bool> {
        let reading = interaction.settled().await?;
        let snapshot = &reading.snapshot;
        // Choosing may have redrawn them.
        let has_options =
            options_of(self.field, snapshot).iter().any(|&ix| OPTION_ROLES.contains(&&*snapshot[ix].role));
        Ok(has_options || self.shown.iter().any(|option| snapshot.by_id(option.node().id).is_some()))
    }

    pub async fn open(&mut self, interaction: &mut Interaction) -> Result<()> {
        if &*self.field.node().role != "listbox" && !self.is_open(interaction).await? {
            let field = interaction.actor.same_field(self.field).await?.unwrap_or(self.field.clone());
            interaction.click(field, &Click::default()).await?;
        }
        Ok(())
    }

    /// The box that filters the options: the field's own, or one that came with the list and has the focus.
    pub async fn filter(&self, interaction: &mut Interaction) -> Result<Option<Element>> {
        let is_usable =
            |it: &Element| it.node().has(Flags::EDITABLE) && takes_text(it) && !it.node().has(Flags::READ_ONLY);
        let own = interaction.afterwards(self.field).await?.map(Element::field).filter(is_usable);
        let is_new = |it: &Element| self.field.reading.snapshot.by_id(it.node().id).is_none();
        Ok(own.or(interaction.actor.focused().await?.filter(is_usable).filter(is_new)))
    }

    pub async fn type_into(&self, interaction: &mut Interaction, filter: &Element, text: &str) -> Result<()> {
        let held = interaction.actor.page().field_content(filter.node().id).await?;
        interaction.type_over(filter, self.entry, text, &held).await.map(drop)
    }

    /// The option with just that text, anywhere in the list.
    pub async fn search(&mut self, interaction: &mut Interaction, value: &str) -> Result<Option<Element>> {
        self.offered.clear();
        for round in 0..MAX_SCROLLS {
            let options = self.look(interaction).await?.to_vec();
            let labels: Vec<String> = options.iter().map(label_of).collect();
            let known = self.offered.len();
            for label in &labels {
                if !label.is_empty() && !self.offered.contains(label) {
                    self.offered.push(label.clone());
                }
            }
            if let Some(Picked::Exact(index)) = pick(labels.iter().map(String::as_str), value) {
                return Ok(Some(options[index].clone()));
            }
            let Some(middle) = options.get(options.len() / 2) else { break };
            let snapshot = &middle.reading.snapshot;
            let scroller = snapshot.enclosing(middle.ix, |above| above.has(Flags::VIRTUAL)).map(|ix| &snapshot[ix]);
            let page = interaction.actor.page().clone();
            match scroller {
                Some(it) if round == 0 && it.extra().above > 0 => {
                    _ = page.scroll(Scroll::Top, Some(it.id), None).await?
                }
                Some(it) if it.extra().below > 0 => _ = page.scroll(Scroll::Screen, Some(it.id), None).await?,
                None if self.offered.len() > known && (FEWEST_IN_LONG_LIST..MOST_DRAWN).contains(&options.len()) => {
                    turn_wheel(interaction, middle.clone()).await?
                }
                _ => break,
            }
        }
        Ok(None)
    }

    /// An option that offers to make the value: `Create "red"`.
    pub fn creating(&self, value: &str) -> Option<Element> {
        let (quoted, named) = (format!("\"{}\"", fold(value)), format!(": {}", fold(value)));
        let creates = |label: String| label.ends_with(&quoted) || label.starts_with("add") && label.ends_with(&named);
        self.shown.iter().find(|option| creates(fold(&label_of(option)))).cloned()
    }

    /// An open list lies over the fields that follow, and some pages save only as it closes.
    pub async fn close(&mut self, interaction: &mut Interaction) -> Result<()> {
        let snapshot = &self.field.reading.snapshot;
        // Escape may close the dialog with it.
        let in_dialog = snapshot.enclosing(self.field.ix, |above| above.is_dialog()).is_some();
        for way in if in_dialog { [Way::Leave, Way::Click, Way::Escape] } else { [Way::Escape, Way::Leave, Way::Click] }
        {
            if &*self.field.node().role == "listbox" || !self.is_open(interaction).await? {
                break;
            }
            match (way, interaction.actor.same_field(self.field).await?) {
                (Way::Leave, _) => interaction.commit(Commit::Leave).await?,
                (Way::Click, Some(field)) => drop(interaction.click(field, &Click::default()).await),
                (Way::Click, None) => {}
                (Way::Escape, field) => {
                    // Keys reach the list only through the focus, which a click on an option may have dropped.
                    if let (Some(field), None) = (field, interaction.actor.focused().await?) {
                        drop(interaction.enter(&field.field(), self.entry, Caret::Keep).await);
                    }
                    let intent = Intent::new(
                        Request::new(Activity::Fill, &interaction.actor.url_of_focus().await?),
                        "close a list",
                    );
                    let action = interaction.authorise_keys(intent).await?;
                    interaction.run(action.press("Escape")).await?;
                }
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Way {
    Leave,
    Click,
    Escape,
}

pub fn label_of(option: &Element) -> String {
    let snapshot = &option.reading.snapshot;
    match &*option.node().name {
        "" => snapshot.text(snapshot.span(option.ix), 200),
        name => name.to_owned(),
    }
}

pub fn is_ticked(option: &Element) -> bool {
    let snapshot = &option.reading.snapshot;
    // Beside a box, `aria-selected` only marks where the keyboard is.
    match snapshot.span(option.ix).find(|&ix| snapshot[ix].is_checkable()) {
        Some(ix) => snapshot[ix].has(Flags::CHECKED),
        None => option.node().has(Flags::SELECTED),
    }
}

pub fn options_inside(field: &Element) -> impl Iterator<Item = Element> {
    let snapshot = &field.reading.snapshot;
    snapshot.inside(field.ix).filter(|&ix| OPTION_ROLES.contains(&&*snapshot[ix].role)).map(|ix| field.at(ix))
}

/// Some virtual lists have no scroll bar of the browser's, and move only for the wheel.
async fn turn_wheel(interaction: &mut Interaction, option: Element) -> Result<()> {
    let gesture = Gesture::new(InputKind::Hover, Activity::Fill, None, "scroll a list");
    let named = std::mem::take(&mut interaction.acted_on);
    let action = interaction.authorise(option, &gesture).await;
    interaction.acted_on = named;
    let action = action?;
    interaction.run(action.move_pointer(action.target.point, 1)).await?;
    interaction.run(action.turn_wheel(WHEEL_PX)).await.map(drop)
}

/// The likeliest place first: in the field, then what has appeared since, then a list that was open already.
fn options_of(field: &Element, now: &Snapshot) -> Vec<NodeIx> {
    let is_option = |&ix: &NodeIx| OPTION_ROLES.contains(&&*now[ix].role);
    let is_new = |&ix: &NodeIx| now[ix].id != 0 && field.reading.snapshot.by_id(now[ix].id).is_none();
    let itself = now.by_id(field.node().id);
    let is_entry = |&ix: &NodeIx| {
        // Its chips and its button that clears them are new too.
        let is_own =
            itself.is_some_and(|own| (own.saturating_sub(MAX_CHIP_NODES)..own).contains(&ix) && now[own].is_field());
        let clears = &*now[ix].role == "button"
            && field.node().has(Flags::EDITABLE)
            && field.node().has(Flags::EXPANDED | Flags::COLLAPSED);
        matches!(now[ix].kind, Kind::Control | Kind::Item)
            && (!now[ix].is_field() || now[ix].is_checkable())
            && !is_own
            && !clears
    };
    let is_expanded = itself.is_some_and(|ix| now[ix].has(Flags::EXPANDED));
    let sources: [Vec<NodeIx>; 4] = [
        itself.map_or(0..0, |ix| now.inside(ix)).filter(is_option).collect(),
        now.all().filter(is_option).filter(is_new).collect(),
        now.all().filter(|_| is_expanded).filter(is_option).collect(),
        now.all().filter(is_new).filter(is_entry).collect(),
    ];
    let mut options = sources.into_iter().find(|options| !options.is_empty()).unwrap_or_default();
    // A list's item and the control in it are one option.
    let all = options.clone();
    options.retain(|&ix| now[ix].kind == Kind::Control || !all.iter().any(|inner| now.inside(ix).contains(inner)));
    options
}
