//! Chooses from a select or a list that the page draws itself: opens it, types if it filters, and clicks the option.

use super::choosing::{no_such_option, not_taken, pick};
use crate::browser::{Approach, Scroll};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Click, Element, Entry, Gesture, Intent, Interaction};
use crate::model::text::fold;
use crate::model::{Flags, Kind, NodeIx, Snapshot};
use crate::policy::classify::ActionKind;
use crate::policy::{Activity, Request};

const OPTION_ROLES: [&str; 5] = ["option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem"];
const MAX_LIST_SCROLLS: usize = 60;
const FEWEST_IN_LONG_LIST: usize = 6;
/// A list that shows more options than this has drawn them all.
const MOST_DRAWN: usize = 30;
const WHEEL_PX: f64 = 180.0;

/// The option that fits, or else the labels of those that were offered.
type Found = std::result::Result<Element, Vec<String>>;

impl Interaction {
    pub(in crate::interaction) async fn select_drawn(&mut self, field: Element, values: &[String]) -> Result<()> {
        field.handle();
        self.drop_other_choices(&field, values).await?;
        for value in values {
            self.choose(self.actor.refind(&field).await?, value).await?;
        }
        self.close_list(&field).await
    }

    /// Backspace takes off the last choice, in nearly every library.
    async fn drop_other_choices(&mut self, field: &Element, values: &[String]) -> Result<()> {
        let has_others = |field: &Element| choices(field).iter().any(|held| values.iter().all(|it| fold(it) != *held));
        let mut now = field.clone();
        for _ in 0..2 * choices(field).len() {
            if !has_others(&now) {
                break;
            }
            self.press(now.field(), "Backspace", ActionKind::Key).await?;
            now = self.afterwards(field).await?.ok_or_else(|| not_taken(field))?;
        }
        if has_others(&now) {
            let message = "The field holds other choices, which could not be taken off. Remove them, or name them too.";
            return Err(Error::new(Code::ValidationFailed, message)
                .because(Reason::InputDiscarded)
                .page_text(now.line()));
        }
        Ok(())
    }

    async fn choose(&mut self, field: Element, value: &str) -> Result<()> {
        // Choosing it again would take it off.
        if choices(&field).contains(&fold(value)) {
            return Ok(());
        }
        let filter = Some(field.clone().field()).filter(takes_text);
        match &filter {
            Some(filter) => self.filter_by(filter, value).await?,
            None if &*field.node().role == "listbox" || field.node().has(Flags::EXPANDED) => {}
            None => self.click(field.clone(), &Click::default()).await?,
        }
        let mut found = self.find_option(&field, value).await?;
        if found.is_err() && filter.is_none() {
            // The list may come with a search box, and load its options only for what is typed there.
            let reading = self.settled().await?;
            let is_new = |ix: &NodeIx| field.reading.snapshot.by_id(reading.snapshot[*ix].id).is_none();
            let focused = reading.snapshot.all().filter(|&ix| reading.snapshot[ix].has(Flags::FOCUSED)).find(is_new);
            if let Some(search) = focused.map(|ix| Element { reading, ix }).filter(takes_text) {
                self.filter_by(&search, value).await?;
                let offered = found.err().unwrap_or_default();
                found =
                    self.find_option(&field, value).await?.map_err(|now| if now.is_empty() { offered } else { now });
            }
        }
        let offered = match found {
            Ok(option) => return self.click_option(&field, option).await,
            Err(offered) => offered,
        };
        // A field that suggests also takes what it did not suggest, and keeps that when it is left.
        if filter.is_some_and(|filter| filter.ix == field.ix) {
            self.commit_field().await?;
            let is_undone = |now: Element| {
                let held = now.node().value.as_deref().unwrap_or_default();
                held.is_empty() || now.node().value == field.node().value && fold(held) != fold(value)
            };
            if value.is_empty() || !self.afterwards(&field).await?.is_some_and(is_undone) {
                return Ok(());
            }
        }
        Err(no_such_option(&self.actor.refind(&field).await.unwrap_or(field), offered.iter().map(String::as_str)))
    }

    async fn filter_by(&mut self, filter: &Element, value: &str) -> Result<()> {
        let typed = self.typed.len();
        self.enter_text(filter.clone(), &Entry::new(&self.actor, filter, Some(value.to_owned()), None)?).await?;
        // Choosing rightly clears it.
        self.typed.truncate(typed);
        Ok(())
    }

    /// `field` is from before its list opened.
    async fn find_option(&mut self, field: &Element, value: &str) -> Result<Found> {
        let mut offered: Vec<String> = Vec::new();
        for _ in 0..MAX_LIST_SCROLLS {
            let reading = self.settled().await?;
            let snapshot = &reading.snapshot;
            let options = options_of(field, snapshot);
            let label = |&ix: &NodeIx| match &*snapshot[ix].name {
                "" => snapshot.text(snapshot.span(ix), 200),
                name => name.to_owned(),
            };
            let labels: Vec<String> = options.iter().map(label).collect();
            if let Some(index) = pick(labels.iter().map(String::as_str), value) {
                return Ok(Ok(Element { ix: options[index], reading: reading.clone() }));
            }
            let list = options
                .first()
                .and_then(|&ix| snapshot.enclosing(ix, |above| above.has(Flags::VIRTUAL)))
                .filter(|&list| snapshot[list].extra().below > 0);
            let known = offered.len();
            let fresh: Vec<_> = labels.into_iter().filter(|it| !it.is_empty() && !offered.contains(it)).collect();
            offered.extend(fresh);
            match list {
                Some(list) => _ = self.actor.page().scroll(Scroll::Screen, Some(snapshot[list].id), None).await?,
                None if offered.len() > known && (FEWEST_IN_LONG_LIST..MOST_DRAWN).contains(&options.len()) => {
                    self.turn_wheel(Element { ix: options[options.len() / 2], reading: reading.clone() }).await?
                }
                None => break,
            }
        }
        Ok(Err(offered))
    }

    /// Some virtual lists have no scroll bar of the browser's, and move only for the wheel.
    async fn turn_wheel(&mut self, option: Element) -> Result<()> {
        let gesture = Gesture::new(Approach::Hover, Activity::Fill, None, "scroll a list");
        let action = self.authorise(option, &gesture).await?;
        self.run(action.move_pointer(action.target.point, 1)).await?;
        self.run(action.turn_wheel(WHEEL_PX)).await.map(drop)
    }

    async fn click_option(&mut self, field: &Element, option: Element) -> Result<()> {
        let is_chosen = |option: &Element| option.node().has(Flags::SELECTED | Flags::CHECKED);
        let stays_open = &*field.node().role == "listbox";
        if stays_open && is_chosen(&option) {
            return Ok(());
        }
        option.handle();
        self.click(option.clone(), &Click::default()).await?;
        match self.afterwards(&option).await? {
            Some(now) if stays_open && !is_chosen(&now) => Err(not_taken(&now)),
            _ => Ok(()),
        }
    }

    /// The list of a multiple choice stays open, over the fields that follow.
    async fn close_list(&mut self, field: &Element) -> Result<()> {
        let is_open = |now: &Element| &*now.node().role == "combobox" && now.node().has(Flags::EXPANDED);
        let Some(open) = self.actor.refind(field).await.ok().filter(is_open) else { return Ok(()) };
        let snapshot = &open.reading.snapshot;
        // Escape would close a dialog too, if the list had closed by itself after all.
        if !snapshot.nodes.iter().any(|node| &*node.role == "option") {
            return Ok(());
        }
        let intent = Intent::new(Request::new(Activity::Fill, &self.actor.tab.url()), "close a list");
        let action = self.authorise_keys(intent).await?;
        self.run(action.press("Escape")).await?;
        self.settled().await.map(drop)
    }
}

/// What a multiple choice holds.
fn choices(field: &Element) -> Vec<String> {
    let held = field
        .node()
        .value
        .as_deref()
        .filter(|_| field.node().has(Flags::MULTIPLE) && &*field.node().role == "combobox");
    held.into_iter().flat_map(|held| held.split(", ")).filter(|choice| !choice.is_empty()).map(fold).collect()
}

fn takes_text(field: &Element) -> bool {
    field.node().has(Flags::EDITABLE) && !field.node().has(Flags::READ_ONLY)
}

/// The likeliest place first: in the field, then what has appeared since, then any open list.
fn options_of(field: &Element, now: &Snapshot) -> Vec<NodeIx> {
    let is_option = |&ix: &NodeIx| OPTION_ROLES.contains(&&*now[ix].role);
    let is_new = |&ix: &NodeIx| now[ix].id != 0 && field.reading.snapshot.by_id(now[ix].id).is_none();
    let is_entry = |&ix: &NodeIx| {
        matches!(now[ix].kind, Kind::Control | Kind::Item) && (!now[ix].is_field() || now[ix].is_checkable())
    };
    let own = now.by_id(field.node().id).map_or(0..0, |ix| now.inside(ix));
    let sources: [Vec<NodeIx>; 4] = [
        own.filter(is_option).collect(),
        now.all().filter(is_option).filter(is_new).collect(),
        now.all().filter(|_| field.node().has(Flags::EXPANDED)).filter(is_option).collect(),
        now.all().filter(is_new).filter(is_entry).collect(),
    ];
    sources.into_iter().find(|options| !options.is_empty()).unwrap_or_default()
}
