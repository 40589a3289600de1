//! Submits a form by the button that was meant, or refuses and lists its buttons.

use crate::browser::{Commit, InputKind};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::aiming::misses::ambiguous;
use crate::interaction::{Click, Element, Interaction};
use crate::model::text::{fold, shape};
use crate::model::{Flags, Handle, Kind, NodeIx};
use crate::policy::classify::ActionKind;
use crate::refs::Purpose;

/// A button with one of these does something else than send what was entered, or something more.
const OTHER_DEEDS: &str = "close reopen delete remove trash discard cancel reject decline archive merge reset back previous \
    schließen löschen abbrechen zurück fermer supprimer annuler retour cerrar eliminar cancelar atrás";
/// Where there is no form, a button that opens with one of these stands for its default.
const PLAIN_DEEDS: &str = "save submit send apply ok create add update post comment reply search continue next done \
    speichern senden enregistrer envoyer guardar enviar";
const MAX_LISTED: usize = 12;

pub enum Submit {
    Default,
    /// By its name or its ref.
    Button(String),
}

impl Interaction {
    /// `is_alone` says that the field is the only one that was filled.
    pub async fn submit(&mut self, field: &Element, how: &Submit, is_alone: bool) -> Result<()> {
        // A click on the button would leave the field anyway; Enter would not.
        let id = self.still_there(field).await?.node().id;
        if !self.written.is_empty() && !self.actor.page().submit_buttons(id).await?.is_empty() {
            self.commit(Commit::Always).await?;
        }
        self.check_written().await?;
        let field = self.still_there(field).await?;
        let submitters = self.actor.page().submit_buttons(field.node().id).await?;
        let snapshot = &field.reading.snapshot;
        let shown: Vec<NodeIx> = submitters.iter().filter_map(|&id| snapshot.by_id(id)).collect();
        let button = match how {
            Submit::Button(name) => Some(match name.parse::<Handle>() {
                Ok(handle) => self.actor.locate(&handle.into(), Purpose::Press).await?,
                Err(()) => field.at(named_button(&field, &shown, name)?),
            }),
            Submit::Default if submitters.is_empty() => stand_in(&field, is_alone)?.map(|ix| field.at(ix)),
            Submit::Default => match snapshot.by_id(submitters[0]) {
                Some(default) => Some(field.at(plain_default(&field, default, &shown)?)),
                None if takes_enter(&field) => None,
                None => return Err(which_button(&field, "The form's default button is hidden", &shown)),
            },
        };
        let target = self.actor.reach(button.clone().unwrap_or(field), InputKind::Keys).await?;
        if !target.facts.invalid.is_empty() && (target.facts.submits || button.is_none()) {
            let refusal = Error::new(Code::ValidationFailed, "The form has an invalid field, so it was not submitted.");
            return Err(refusal.because(Reason::InvalidForm).page_text(target.facts.invalid));
        }
        // From here on, a prompt shows what is really sent.
        self.actor.cause().progress().plan.clear();
        if button.is_some() {
            return self.click(target.element, &Click::default()).await;
        }
        self.remarks.add(format!("pressed Enter in {}, as it has no submit button in sight", target.element.handle()));
        self.press(target.element, "Enter", ActionKind::Enter).await
    }

    /// An editor may have replaced the field with what has the focus now.
    pub(in crate::interaction) async fn still_there(&mut self, field: &Element) -> Result<Element> {
        if let Some(same) = self.actor.same_field(field).await? {
            return Ok(same);
        }
        let heir = self.actor.focused().await?.filter(|it| it.node().has(Flags::EDITABLE));
        let is_heir = |it: &Element| {
            let (then, now) = (&field.reading.snapshot, &it.reading.snapshot);
            then.document == now.document && then.by_id(it.node().id).is_none()
        };
        heir.filter(is_heir).ok_or_else(|| {
            Error::new(Code::StaleAnchor, "The text was entered, and then its field went; nothing was submitted.")
        })
    }
}

fn plain_default(field: &Element, default: NodeIx, shown: &[NodeIx]) -> Result<NodeIx> {
    let words =
        |ix: NodeIx| -> Vec<String> { shape(&field.reading.snapshot[ix].name).split(' ').map(Into::into).collect() };
    let does_more = |words: &[String]| words.iter().any(|word| OTHER_DEEDS.split(' ').any(|deed| deed == word));
    let own = words(default);
    let is_plainer = |other: Vec<String>| {
        let is_part = other.len() < own.len() && other.iter().all(|word| own.contains(word));
        !does_more(&other) && (is_part || does_more(&own))
    };
    match shown.iter().copied().map(words).any(is_plainer) {
        true => Err(which_button(field, "The form's default button does more than submit", shown)),
        false => Ok(default),
    }
}

/// The form's own first, and then the nearest. A name may stop short of a label, but not of what else that does.
fn named_button(field: &Element, submitters: &[NodeIx], name: &str) -> Result<NodeIx> {
    let (snapshot, wanted) = (&field.reading.snapshot, fold(name));
    let rest = |ix: NodeIx| fold(&snapshot[ix].name).strip_prefix(&wanted).map(str::to_owned);
    let is_exact = |ix: NodeIx| rest(ix).is_some_and(|rest| !rest.contains(char::is_alphanumeric));
    let begins = |ix: NodeIx| {
        rest(ix).is_some_and(|rest| {
            rest.starts_with(' ') && ![" and ", " & ", " with ", " + "].iter().any(|it| rest.contains(it))
        })
    };
    let around = snapshot.ancestors(field.ix).map(|above| snapshot.inside(above)).chain([snapshot.all()]);
    let scopes: Vec<Vec<NodeIx>> = around.map(|range| range.filter(|&ix| is_button(field, ix)).collect()).collect();
    if let Some(&own) = submitters.iter().find(|&&ix| is_exact(ix)) {
        return Ok(own);
    }
    for scope in std::iter::once(submitters).chain(scopes.iter().map(Vec::as_slice)) {
        for fits in [&is_exact as &dyn Fn(NodeIx) -> bool, &begins] {
            match scope.iter().copied().filter(|&ix| fits(ix)).collect::<Vec<_>>()[..] {
                [] => {}
                // Another form's button would send that form.
                [only] if form_of(field, only).is_some_and(|form| Some(form) != form_of(field, field.ix)) => {}
                [only] => return Ok(only),
                ref several => return Err(ambiguous(&field.reading, several)),
            }
        }
    }
    let near = scopes.into_iter().find(|scope| !scope.is_empty()).unwrap_or_default();
    let refusal =
        which_button(field, "No button has that name", if submitters.is_empty() { &near } else { submitters });
    Err(Error { code: Code::NotFound, ..refusal })
}

/// For fields that no submit button belongs to: the one plain button after them. `None` for Enter.
fn stand_in(field: &Element, is_alone: bool) -> Result<Option<NodeIx>> {
    if is_alone && takes_enter(field) {
        return Ok(None);
    }
    let snapshot = &field.reading.snapshot;
    let bounds = snapshot.enclosing(field.ix, |above| above.is_form() || above.is_dialog());
    let end = bounds.map_or(snapshot.nodes.len(), |ix| snapshot.span(ix).end);
    let in_section = |&ix: &NodeIx| bounds.is_some() || !matches!(snapshot[ix].kind, Kind::Heading | Kind::Region);
    let after: Vec<NodeIx> = (field.ix..end).take_while(in_section).filter(|&ix| is_button(field, ix)).collect();
    let is_plain = |&ix: &NodeIx| {
        let name = shape(&snapshot[ix].name);
        PLAIN_DEEDS.split(' ').any(|deed| name.split(' ').next() == Some(deed))
    };
    match after.iter().copied().filter(is_plain).collect::<Vec<_>>()[..] {
        [only] => Ok(Some(only)),
        [] if takes_enter(field) => Ok(None),
        _ => Err(which_button(field, "The fields have no one submit button", &after)),
    }
}

fn form_of(field: &Element, ix: NodeIx) -> Option<NodeIx> {
    field.reading.snapshot.enclosing(ix, |above| above.is_form())
}

fn is_button(field: &Element, ix: NodeIx) -> bool {
    matches!(&*field.reading.snapshot[ix].role, "button" | "clickable")
}

/// Elsewhere Enter would add a line, or open a list.
fn takes_enter(field: &Element) -> bool {
    let node = field.node();
    let is_text = node.has(Flags::EDITABLE) && node.extra().options.is_empty() && !node.extra().has_lines;
    is_text || node.extra().input_type == "keys"
}

fn which_button(field: &Element, why: &str, buttons: &[NodeIx]) -> Error {
    let lines: Vec<String> = buttons.iter().take(MAX_LISTED).map(|&ix| field.reading.line(ix)).collect();
    let message = format!("{why}. The fields are filled, and nothing was submitted: click the button that you mean.");
    Error::new(Code::AmbiguousLocation, message).hint(r#"get_page_view(view="forms")"#).page_text(lines.join("\n"))
}
