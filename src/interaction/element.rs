//! One element of one reading of a page.

use std::sync::Arc;

use crate::model::{Flags, Handle, Kind, Node, NodeIx};
use crate::refs::Anchor;
use crate::session::Reading;

#[derive(Clone)]
pub struct Element {
    pub reading: Arc<Reading>,
    pub ix: NodeIx,
}

impl Element {
    pub fn node(&self) -> &Node {
        &self.reading.snapshot[self.ix]
    }

    pub fn handle(&self) -> Handle {
        self.reading.name(self.ix)
    }

    pub fn line(&self) -> String {
        self.reading.line(self.ix)
    }

    pub fn anchor(&self) -> Anchor {
        self.reading.refs.anchor(&self.reading.snapshot, self.ix)
    }

    /// Another node of the same reading.
    pub fn at(&self, ix: NodeIx) -> Self {
        Self { reading: self.reading.clone(), ix }
    }

    /// The field that it stands for: itself, or the only one inside it.
    pub fn field(self) -> Self {
        let snapshot = &self.reading.snapshot;
        let mut fields = snapshot.part(self.ix).filter(|&ix| snapshot[ix].has(Flags::EDITABLE));
        match (fields.next(), fields.next()) {
            (Some(only), None) if self.node().kind != Kind::Control || &*self.node().role == "combobox" => {
                self.at(only)
            }
            _ => self,
        }
    }

    /// Like [`Self::field`], but a drawn select stands for itself, and for the box in it that filters its options.
    pub fn control(self) -> Self {
        let field = self.field();
        let snapshot = &field.reading.snapshot;
        let select = snapshot.ancestors(field.ix).take(4).find(|&above| &*snapshot[above].role == "combobox");
        select.filter(|_| &*field.node().role != "combobox").map_or(field.clone(), |select| field.at(select))
    }
}
