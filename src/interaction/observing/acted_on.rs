//! The elements that an action's input went to, as its result names them.

use crate::interaction::Element;
use crate::model::Handle;
use crate::render::describe;

const MAX_NAMED: usize = 12;

#[derive(Default)]
pub(crate) struct ActedOn {
    /// In the order of their first input.
    targets: Vec<Named>,
    /// Where a drag ended.
    destination: Option<Named>,
}

/// An element as it was before the input, which may rename or remove it.
struct Named {
    handle: Handle,
    description: String,
}

impl Named {
    fn of(element: &Element) -> Self {
        Self { handle: element.handle(), description: describe::briefly(&element.reading.snapshot, element.ix) }
    }

    /// The ref is enough for an element that has a line among the changes.
    fn beside(&self, changes: &str) -> String {
        let changed = format!("~ {} ", self.handle);
        match changes.lines().any(|line| line.starts_with(&changed)) {
            true => self.handle.to_string(),
            false => format!("{} {}", self.handle, self.description),
        }
    }
}

impl ActedOn {
    pub(crate) fn add(&mut self, element: &Element) {
        let handle = element.handle();
        if self.targets.iter().all(|named| named.handle != handle) {
            self.targets.push(Named::of(element));
        }
    }

    pub(in crate::interaction) fn end_at(&mut self, destination: &Element) {
        self.destination = Some(Named::of(destination));
    }

    pub(in crate::interaction) fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// `on e7, e9 button "Save"`. Of many, the last is always named, since it is the one that submits.
    pub(in crate::interaction) fn line(&self, changes: &str) -> Option<String> {
        let (last, earlier) = self.targets.split_last()?;
        let mut names: Vec<String> = earlier.iter().take(MAX_NAMED - 1).map(|named| named.beside(changes)).collect();
        if earlier.len() > names.len() {
            names.push(format!("{} more", earlier.len() - names.len()));
        }
        names.push(last.beside(changes));
        let to = self.destination.as_ref().map(|named| format!(" to {}", named.beside(changes)));
        Some(format!("on {}{}", names.join(", "), to.unwrap_or_default()))
    }
}

impl From<&Element> for ActedOn {
    fn from(element: &Element) -> Self {
        Self { targets: vec![Named::of(element)], destination: None }
    }
}
