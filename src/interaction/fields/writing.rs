//! The one routine for every field: read, write once, read back, compare, and restore on failure.

use super::kind::{Content, Expectation, FieldKind};
use super::kinds::KINDS;
use super::readback::Written;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Element, Entry, Interaction, Place};
use crate::model::Flags;
use crate::policy::writes::Entered;

const MAX_REDRAWS: usize = 8;

impl Interaction {
    /// Gives any kind of field a value. The field is read again when the call ends, since a page may yet undo it.
    pub async fn write(&mut self, field: Element, entry: &Entry) -> Result<()> {
        let kind = *KINDS.iter().find(|kind| kind.recognise(&field, entry)).ok_or_else(|| not_a_field(&field))?;
        // A select that takes no typing is marked so too.
        let is_chosen = entry.is_choice() && &*field.node().role == "combobox";
        if field.node().has(Flags::READ_ONLY) && !is_chosen {
            return Err(Error::new(Code::ValidationFailed, "The field is read-only. If it opens a picker, click it.")
                .because(Reason::ReadOnly)
                .page_text(field.line()));
        }
        let entry = &entry.current(&self.actor, &field).await?;
        self.acted_on.add(&field);
        let is_secret = entry.secret.is_some() || field.node().has(Flags::SECRET);
        if is_secret {
            self.typing_secret = Some(self.actor.tab.begin_secret());
        }
        let (field, before) = self.read_before(kind, field).await?;
        if !is_secret {
            let is_choice = entry.is_choice() && !matches!(&*field.node().role, "textbox" | "searchbox" | "spinbutton");
            let was = match &entry.place {
                Some(Place::Replacing(words)) => words.clone(),
                Some(_) => String::new(),
                None => kind.text_of(&before),
            };
            let was = self.actor.vault().redact(if was == "false" { "" } else { &was });
            let label = field.reading.snapshot.field_label(field.ix);
            self.actor.tab.document().note_entry(Entered::new(label, &entry.text(), &was, is_choice));
        }
        let id = field.node().id;
        self.actor.tab.document().caret_in = entry.place.as_ref().map(|_| id);
        self.written.retain(|(earlier, _)| *earlier != field.handle());
        let mut written = Written { kind, field, entry: entry.clone(), before, wanted: Content::new() };
        match kind.write(self, &written.field, entry, &written.before).await {
            Ok(Expectation::Holds(field, wanted)) => {
                (written.field, written.wanted) = (field, wanted);
                self.read_back(written).await
            }
            Ok(Expectation::Seen) => Ok(()),
            Ok(Expectation::Unreadable(why)) => {
                self.remarks.unverified(&written.field, why);
                Ok(())
            }
            Err(error) if matches!(error.code, Code::ValidationFailed | Code::NotFound | Code::ModalBlocked) => {
                Err(self.put_back(&written, error).await)
            }
            Err(error) => Err(error),
        }
    }

    async fn read_before(&self, kind: &dyn FieldKind, mut field: Element) -> Result<(Element, Content)> {
        for _ in 0..MAX_REDRAWS {
            match self.actor.tab.unless_dialog(kind.read(&self.actor, &field)).await {
                Err(error) if error.is(Reason::Detached) => field = self.actor.refind(&field).await?,
                outcome => return outcome.map(|before| (field, before)),
            }
        }
        Err(crate::interaction::aiming::target::restless(&field))
    }
}

fn not_a_field(target: &Element) -> Error {
    if target.node().extra().input_type == "file" {
        return Error::bad_params("A file input is set by upload_file, in the files pack.").page_text(target.line());
    }
    let hint = match target.node().is_field() {
        true => format!(r#"fill_form(fields=[{{"ref":"{}","value":"…"}}])"#, target.handle()),
        false => r#"get_page_view(view="forms")"#.to_owned(),
    };
    Error::bad_params("The target is not a text field.")
        .because(Reason::NotATextField)
        .page_text(target.line())
        .hint(hint)
}
