//! The settings that the server started with. A later command may repeat them or leave them out, and nothing else.

use std::collections::BTreeMap;

use crate::config::{Directories, Settings, is_secret_variable};

type Given = BTreeMap<String, String>;

pub(crate) struct Fixed {
    pub given: Given,
    pub directories: Directories,
}

impl Fixed {
    /// A tighter setting is refused as a looser one is: to ignore it would leave its user unprotected.
    pub(super) fn refusal(&self, wanted: &Given) -> Option<String> {
        // The command found this server through STATE_DIR, however it spelt the folder.
        let respelt = wanted.iter().filter(|(name, text)| *name != "STATE_DIR" && self.given.get(*name) != Some(text));
        let differing: Vec<&str> =
            respelt.filter(|(name, text)| self.is_changed_by(name, text)).map(|(name, _)| name.as_str()).collect();
        (!differing.is_empty()).then(|| {
            format!(
                "The running server has another value for {}, and its settings are fixed. Nothing was done. \
                 `porthole stop` ends it with all its sessions, and the next command starts a new one.",
                differing.join(", ")
            )
        })
    }

    fn is_changed_by(&self, name: &str, text: &str) -> bool {
        let mut changed = self.given.clone();
        changed.insert(name.to_owned(), text.to_owned());
        // Secrets do not show in the comparison.
        is_secret_variable(&format!("PORTHOLE_{name}")) || self.meaning(&changed) != self.meaning(&self.given)
    }

    fn meaning(&self, given: &Given) -> String {
        let variables: Vec<_> = given.iter().map(|(name, text)| (format!("PORTHOLE_{name}"), text.clone())).collect();
        format!("{:?}", Settings::load(&[], &variables, &self.directories))
    }
}
