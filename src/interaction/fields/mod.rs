//! Gives each kind of field a value.

mod choosing;
mod drawn_choice;
mod text;

use self::choosing::as_switch;
use super::{Element, Entry, Interaction};
use crate::error::{Error, Result};
use crate::model::{Flags, NodeIx};

impl Interaction {
    /// Gives any kind of control a value.
    pub async fn set(&mut self, target: Element, values: &[String], secret_ref: Option<String>) -> Result<()> {
        let (node, snapshot) = (target.node().clone(), &target.reading.snapshot);
        let value = values.join(", ");
        let checkables = |range: std::ops::Range<NodeIx>| -> Vec<NodeIx> {
            range.filter(|&ix| snapshot[ix].is_checkable()).collect()
        };
        let members = checkables(snapshot.inside(target.ix));
        match &*node.role {
            _ if secret_ref.is_some() => {
                self.enter_text(target.clone(), &Entry::new(&self.actor, &target, Some(value), secret_ref)?).await
            }
            _ if node.extra().input_type == "file" => {
                Err(Error::bad_params("A file input is set by upload_file, in the files pack.")
                    .page_text(target.line()))
            }
            _ if node.is_checkable() => {
                match as_switch(&value).filter(|on| *on || &*node.role != "radio" || value == "false") {
                    Some(wanted) => self.set_checked(target, wanted).await,
                    None if &*node.role == "radio" => {
                        let group = snapshot
                            .ancestors(target.ix)
                            .map(|above| checkables(snapshot.inside(above)))
                            .find(|group| group.len() > 1);
                        let radios: Vec<NodeIx> = group
                            .unwrap_or(vec![target.ix])
                            .into_iter()
                            .filter(|&ix| &*snapshot[ix].role == "radio")
                            .collect();
                        self.choose_in_group(&target, &radios, values).await
                    }
                    None => Err(Error::bad_params("A checkbox takes true or false.").page_text(target.line())),
                }
            }
            "combobox" | "listbox" if !node.extra().options.is_empty() => self.select_native(target, values).await,
            "slider" | "spinbutton" if !node.has(Flags::EDITABLE) => self.step_to(target, &value).await,
            "combobox" | "listbox" | "button" | "clickable"
                if node.is_field() || node.has(Flags::EXPANDED | Flags::COLLAPSED) || &*node.role == "clickable" =>
            {
                self.select_drawn(target, values).await
            }
            _ if !members.is_empty() => self.choose_in_group(&target, &members, values).await,
            role => {
                self.enter_text(target.clone(), &Entry::new(&self.actor, &target, Some(value), None)?).await?;
                // Text is left as it is, for the suggestions that it may have opened.
                if role == "spinbutton" { self.commit_field().await } else { Ok(()) }
            }
        }
    }
}
