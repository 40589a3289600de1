//! The action gate: judges an action by its target, before anything happens.

use url::Url;

use super::{
    ActionFacts, ActionKind, FieldFacts, Finding, FormFacts, Gravest, Nature, lexicon::*, links, lookups, paths,
    phrases::Wording,
};
use crate::{
    config::GateClass::{self, *},
    policy::names::{holds_any, listed, words},
};

/// Their names say what they hold or show, not what they do.
const PASSIVE_ROLES: &str = "textbox searchbox combobox listbox option spinbutton slider tab tabpanel treeitem radio columnheader \
    rowheader heading paragraph article row";
const TICK_ROLES: &str = "checkbox switch menuitemcheckbox";
const TEXT_ROLES: &str = "textbox searchbox combobox spinbutton";
const MESSAGE_WORDS: &str =
    "message comment reply tweet chat nachricht kommentar commentaire mensaje mensagem comentario messaggio сообщение";
/// A form with more is a whole page in one form, where an empty login box says nothing about the button pressed.
const MOST_SIGN_IN_FIELDS: usize = 6;
const MOST_LABEL_PARTS: usize = 8;

pub fn action(facts: &ActionFacts) -> Option<Finding> {
    let gesture = gesture(facts)?;
    let submits = facts.submits || facts.kind == ActionKind::Submit;
    let form = facts.form.as_ref().filter(|form| !form.method.eq_ignore_ascii_case("dialog"));
    let mut found = Gravest::default();

    let label = match gesture {
        Gesture::Press => facts.label.as_str(),
        Gesture::EnterInField => facts.form.as_ref().map_or("", |form| &form.submit_label),
    };
    let target = Target { facts, text: label, label: Wording::of(label), posts: submits && form.is_some_and(posts) };
    if let Some(form) = form {
        // Scripted forms often send from a plain button.
        if submits || facts.href.is_empty() && target.goes_ahead() && !is_passive(facts) {
            by_fields(form, &mut found);
        }
        if submits {
            by_destination(form, &mut found);
        }
    }
    if !facts.method.is_empty() && !facts.method.eq_ignore_ascii_case("get") {
        let class = if facts.method.eq_ignore_ascii_case("delete") { DestructiveSubmit } else { FormSubmit };
        found.raise(class, "its markup makes it send a request that changes something");
    }

    if gesture == Gesture::EnterInField && !submits {
        let composes = is_message_box(&facts.label) && (facts.form.is_none() || facts.key.contains('+'));
        found.raise(composes.then_some(BroadcastSubmit), "Enter in a message box sends the message");
    } else if let Some(link) = plain_link(facts).filter(|_| found.0.is_none()) {
        // By Django's convention, an address with a closing slash is a page that asks first.
        let says_so =
            target.label.says(DESTRUCTIVE) && !target.label.is_about_something() && !link.path().ends_with('/');
        if let Some(Finding { class, reason }) = links::link(&link) {
            found.raise(class, reason);
        }
        let has_token = links::carries_token(&Vec::from_iter(link.query_pairs().into_owned()));
        if says_so || has_token || target.label.opens_with(CONFIRMS) {
            found.raise(
                paths::class_of_url(&link).filter(|class| *class == DestructiveSubmit),
                "the link itself deletes something",
            );
        }
    } else if listed(TICK_ROLES, &facts.role) && !submits {
        // Inside a form the tick sends nothing, and the submission asks.
        found.raise((form.is_none() && assents(&target.label)).then_some(LegalAssent), "it accepts terms");
    } else if submits || !is_passive(facts) {
        // Part by part, so that a harmless name or a "No," cannot hide the command beside it.
        for line in label.lines().take(MOST_LABEL_PARTS).filter(|line| !Wording::of(line).is_about_something()) {
            line.split([',', ':'])
                .take(MOST_LABEL_PARTS)
                .for_each(|part| target.by_label(&Wording::of(part), &mut found));
        }
        target.by_surroundings(&mut found);
    }
    found.0
}

#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    Press,
    EnterInField,
}

/// `None` for a key that activates nothing; what a shortcut sends is the write gate's to hold.
fn gesture(facts: &ActionFacts) -> Option<Gesture> {
    let in_field = listed(TEXT_ROLES, &facts.role);
    let key = facts.key.rsplit('+').next().unwrap_or_default().to_ascii_lowercase();
    match facts.kind {
        ActionKind::Click => Some(Gesture::Press),
        ActionKind::Submit if facts.role == "button" => Some(Gesture::Press),
        ActionKind::Enter | ActionKind::Submit if !listed("button link menuitem", &facts.role) => {
            Some(Gesture::EnterInField)
        }
        ActionKind::Enter | ActionKind::Submit => Some(Gesture::Press),
        ActionKind::Key if key.ends_with("enter") => {
            let in_form_control = in_field || facts.submits && facts.role != "button";
            Some(if in_form_control { Gesture::EnterInField } else { Gesture::Press })
        }
        ActionKind::Key => (!in_field && matches!(key.as_str(), "space" | " ")).then_some(Gesture::Press),
    }
}

fn is_passive(facts: &ActionFacts) -> bool {
    listed(PASSIVE_ROLES, &facts.role) || listed(TICK_ROLES, &facts.role)
}

/// A link that goes to another page. One that goes nowhere (`#`, `javascript:`) is a button.
fn plain_link(facts: &ActionFacts) -> Option<Url> {
    let page = Url::parse(&facts.page_url).ok();
    let link = Url::options().base_url(page.as_ref()).parse(&facts.href).ok()?;
    let goes_nowhere =
        facts.href.is_empty() || link.scheme() == "javascript" || matches!(link.fragment(), Some("" | "!" | "0"));
    (!goes_nowhere && !facts.submits).then_some(link)
}

fn posts(form: &FormFacts) -> bool {
    !form.method.is_empty() && !form.method.eq_ignore_ascii_case("get")
}

fn by_fields(form: &FormFacts, found: &mut Gravest) {
    let few = form.fields.iter().filter(|field| field.takes_text()).count() <= MOST_SIGN_IN_FIELDS;
    for field in &form.fields {
        let signs_in = field.is_password() && (field.filled || few) || field.is_one_time_code() && field.filled;
        found.raise(field.is_payment_detail().then_some(PaymentForm), "its form takes card or bank details");
        found.raise(signs_in.then_some(CredentialSubmit), "its form holds a password or a one-time code");
        found.raise(
            (field.checked && assents(&Wording::of(&field.label))).then_some(LegalAssent),
            "its form accepts terms",
        );
    }
}

fn by_destination(form: &FormFacts, found: &mut Gravest) {
    for field in &form.fields {
        found.raise(paths::class_of_field(&field.name, &field.value), "its form carries a command to delete");
    }
    if posts(form) {
        let url = Url::parse(&form.action).ok();
        let query = url.iter().flat_map(|url| url.query_pairs().into_owned());
        let fields: Vec<_> = query.chain(form.fields.iter().map(|it| (it.name.clone(), it.value.clone()))).collect();
        // If it sends more than a search after all, the ledger holds that.
        let searches = url.as_ref().and_then(|url| lookups::nature(url, &fields, false, false)) == Some(Nature::Lookup);
        found.raise((!searches).then_some(FormSubmit), "it submits a form");
        found.raise(url.and_then(|url| paths::class_of_url(&url)), "of where its form goes");
        let writes = |field: &FieldFacts| field.filled && field.kind == "textarea" && is_message_box(&field.name);
        found.raise(form.fields.iter().any(writes).then_some(BroadcastSubmit), "its form sends a message");
    } else if !is_search_shaped(form) {
        found.raise(FormSubmit, "it submits a form that is not a search");
    }
}

fn is_search_shaped(form: &FormFacts) -> bool {
    let personal =
        |field: &FieldFacts| field.filled && listed("email tel textarea file", &field.kind) && !field.is_search();
    form.fields.iter().any(FieldFacts::is_search)
        || Wording::of(&form.submit_label).says(TRIFLES)
        || !form.fields.iter().any(personal)
}

fn is_message_box(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| listed(MESSAGE_WORDS, word))
        && !words.iter().any(|word| listed("search find filter commit", word))
}

fn assents(label: &Wording) -> bool {
    (label.says(AGREES) && label.says(TERMS) || label.says(I_AGREE) && !label.says(COOKIES))
        && !label.opens_with(DECLINES)
}

struct Target<'f> {
    facts: &'f ActionFacts,
    text: &'f str,
    label: Wording,
    /// Whether it submits a form by POST.
    posts: bool,
}

impl Target<'_> {
    fn goes_ahead(&self) -> bool {
        [CONFIRMS, CONTINUES, AGREES].into_iter().any(|list| self.label.opens_with(list))
            && !self.label.opens_with(DECLINES)
    }

    fn by_label(&self, label: &Wording, found: &mut Gravest) {
        // "Cancel subscription" begins like a refusal and is none.
        let declines =
            label.opens_with(DECLINES) && !(label.says("cancel|close|annuler|cancelar") && label.says(DESTRUCTIVE));
        if declines || label.says(NOUNS) {
            return;
        }
        let in_basket = label.says(BASKETS)
            || !self.posts && Wording::of(&self.facts.heading).says(BASKETS) && label.says("remove");
        let destroys = label.says(DESTRUCTIVE) && !label.says(TRIFLES) && !in_basket;
        found.raise(destroys.then_some(DestructiveSubmit), "its label says that it deletes or ends something");

        let priced =
            self.text.contains(['$', '€', '£', '¥', '₹', '₽', '₩', '₺']) || holds_any("USD EUR GBP CHF zł", self.text);
        let pays = label.says(PAYMENT) || priced && label.says(PRICED);
        found.raise(pays.then_some(PaymentForm), "its label says that it pays or orders");

        // In many languages a search form's button says "Send".
        let searches =
            self.facts.form.as_ref().is_some_and(|form| !posts(form) && form.fields.iter().any(FieldFacts::is_search));
        let sends = label.says(BROADCAST) && !searches || self.posts && label.says(BROADCAST_ON_SUBMIT);
        found.raise(sends.then_some(BroadcastSubmit), "its label says that it sends or publishes");

        let binds = label.says(SIGNS) || assents(label) && (label.says(TERMS) || !self.is_in_cookie_banner());
        found.raise(binds.then_some(LegalAssent), "its label says that it accepts terms or signs");
    }

    /// "Yes" means whatever was asked.
    fn by_surroundings(&self, found: &mut Gravest) {
        let ActionFacts { heading, title, dialog, page_url, .. } = self.facts;
        let answers = self.goes_ahead();
        if !(answers || self.posts) || self.label.opens_with(DECLINES) || self.is_in_cookie_banner() {
            return;
        }
        let confirms = self.label.opens_with(CONFIRMS);
        // A heading governs its form and its dialog, but not every "Continue" further down the page.
        if confirms || self.posts || !dialog.is_empty() {
            found.raise(class_of_question(heading), "of the heading above it");
        }
        if answers {
            found.raise(class_of_question(dialog), "of the dialog around it");
            let terms = [heading, dialog].into_iter().any(|text| Wording::of(text).says(TERMS));
            found.raise((terms && self.label.says(AGREES)).then_some(LegalAssent), "it accepts the terms around it");
        }
        if confirms && dialog.is_empty() {
            found.raise(class_of_question(title), "of the heading above it");
            let page = Url::parse(page_url)
                .ok()
                .filter(|page| !listed("orders payments order", page.path().trim_matches('/')));
            found.raise(page.and_then(|page| paths::class_of_url(&page)), "of the page that it confirms");
        }
    }

    fn is_in_cookie_banner(&self) -> bool {
        let around = Wording::of(&format!("{}\n{}", self.facts.heading, self.facts.dialog));
        around.says(COOKIES) && !around.opens_with(DESTRUCTIVE) || self.label.says(COOKIES)
    }
}

/// What saying yes to this text would do.
fn class_of_question(text: &str) -> Option<GateClass> {
    let whole = Wording::of(text);
    let sentences = text.split_inclusive(['.', '!', '?', '\n', '。', '？', '؟']).take(40).enumerate();
    let by_sentence = sentences.filter_map(|(index, sentence)| {
        let wording = Wording::of(sentence);
        let asks = sentence.ends_with(['?', '？', '؟']) || wording.says("~are you sure|~confirm");
        let has = |list| if asks { wording.mentions(list) } else { index == 0 && wording.opens_with(list) };
        let destroys = has(DESTRUCTIVE) && !wording.says(TRIFLES) && !wording.says(BASKETS);
        let classes = [(has(PAYMENT), PaymentForm), (destroys, DestructiveSubmit), (has(BROADCAST), BroadcastSubmit)];
        let meant = !wording.is_about_something() && !wording.says(NOUNS);
        classes.into_iter().find_map(|(said, class)| (said && meant).then_some(class))
    });
    by_sentence
        .chain(whole.says(IRREVERSIBLE).then_some(DestructiveSubmit))
        .chain(whole.says(CHARGES).then_some(PaymentForm))
        .max()
}
