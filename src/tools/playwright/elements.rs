//! The gate for upstream's input tools: finds the element that upstream means, and judges it as our own tools do.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::forward::Forward;
use crate::browser::{Aim, Identity, InputKind, Point, UpstreamResult};
use crate::config::GateClass;
use crate::interaction::keys::{text_of, types_character};
use crate::interaction::{Gesture, Interaction, literal_password};
use crate::model::Flags;
use crate::pipeline::foreign_error;
use crate::policy::classify::{self, ActionFacts, ActionKind};
use crate::policy::{Activity, MASK, Permit, Request, named_secret};
use crate::tools::prelude::*;

/// An element that upstream will act on. `target` is ours for it, if our reader lists it.
struct Aimed<'a> {
    aim: Aim<'a>,
    identity: Identity,
    target: Option<Element>,
}

impl Aimed<'_> {
    fn has(&self, flag: Flags) -> bool {
        self.target.as_ref().is_some_and(|target| target.node().has(flag))
    }

    fn is_password(&self) -> bool {
        self.identity.password || self.has(Flags::PASSWORD)
    }

    fn line(&self) -> String {
        format!("{} {:?}", self.identity.role, self.identity.name)
    }
}

impl Forward {
    pub async fn handle_elements(&mut self, name: &str) -> Result<UpstreamResult> {
        let call = self.call.clone();
        self.follow_pointer();
        let mut interaction = Interaction::new(call.actor(), call.read().await?);
        let steps = self.steps(name, &call.arguments).await?;
        for (element, gesture) in &steps {
            self.authorise(&mut interaction, element, gesture).await?;
        }
        if steps.is_empty() {
            let activity = if name == "press_key" { Activity::Key } else { Activity::Click };
            interaction.allow(self.permit(activity, &call.tab().url(), None).await?).await?;
        }
        let action = interaction.observation().await?;
        let result = self.send_under(action).await?;
        let missed = name == "click" && interaction.missed().await?;
        self.conclude(interaction.observation().await?).await?;
        if missed {
            let message = "The page redrew under the target just as it was clicked, so the click was stopped.";
            return Err(Error::new(Code::TargetChanged, message).because(Reason::Swapped).hint("browser_snapshot()"));
        }
        Ok(result)
    }

    /// What the call does to which element, the gravest first so that one prompt covers the rest.
    async fn steps<'a>(&mut self, name: &str, arguments: &'a Value) -> Result<Vec<(Aimed<'a>, Gesture)>> {
        let target = |value: &'a Value| Aim::Target(value.as_str().unwrap_or_default());
        let text = |argument: &str| arguments[argument].as_str().unwrap_or_default();
        let clicks = (text("button") != "right").then_some(ActionKind::Click);
        let (aim, gesture) = match name {
            "click" => (target(&arguments["target"]), Gesture::new(InputKind::Click, Activity::Click, clicks, "click")),
            "hover" => (target(&arguments["target"]), Gesture::new(InputKind::Hover, Activity::Click, None, "hover")),
            "drag" => {
                (target(&arguments["startTarget"]), Gesture::new(InputKind::Hover, Activity::Click, None, "drag"))
            }
            "drop" | "select_option" => {
                let verb = if name == "drop" { "drop something" } else { "choose an option" };
                let mut gesture = Gesture::new(InputKind::Hover, Activity::Fill, None, verb);
                let given = ["values", "paths", "data"].iter().filter_map(|key| self.message.arguments.get(key));
                let given = given.map(Value::to_string).collect::<Vec<_>>().join("\n");
                (gesture.text, gesture.values) = ((name == "drop").then(|| given.clone()), given.into());
                gesture.classes.extend(self.has_files().then_some(GateClass::FileUpload));
                (target(&arguments["target"]), gesture)
            }
            "press_key" => {
                self.call.client().consent.check_keys(text("key"))?;
                (Aim::Focus, key_gesture(text("key"), ActionKind::Key))
            }
            "type" => return self.typing(target(&arguments["target"]), arguments).await,
            "fill_form" => {
                let mut steps = Vec::new();
                for field in arguments["fields"].as_array().into_iter().flatten() {
                    let Some(element) = self.element(target(&field["target"]), false).await? else { continue };
                    let mut gesture = self.entry(&element, field["value"].as_str().unwrap_or_default())?;
                    if field["type"] == "checkbox" || field["type"] == "radio" {
                        (gesture.input, gesture.activates) = (InputKind::Hover, Some(ActionKind::Click));
                        gesture.text = None;
                    }
                    steps.push((element, gesture));
                }
                steps.sort_by_key(|(_, gesture)| gesture.classes.is_empty());
                return Ok(steps);
            }
            _ => (
                Aim::Point(*self.upstream.pointer.lock()),
                Gesture::new(InputKind::Click, Activity::Click, clicks, "click"),
            ),
        };
        let Some(element) = self.element(aim, gesture.input == InputKind::Keys).await? else {
            return Ok(Vec::new());
        };
        if element.is_password() && types_character(&gesture.key) {
            return Err(literal_password().page_text(element.line()));
        }
        Ok(vec![(element, gesture)])
    }

    async fn typing<'a>(&mut self, aim: Aim<'a>, arguments: &Value) -> Result<Vec<(Aimed<'a>, Gesture)>> {
        let (text, slowly) = (arguments["text"].as_str().unwrap_or_default(), arguments["slowly"] == true);
        let Some(element) = self.element(aim, true).await? else { return Ok(Vec::new()) };
        let entry = self.entry(&element, text)?;
        // Keys aimed at something that takes no focus go to whatever has it.
        if slowly
            && !element.is_password()
            && !matches!(&*element.identity.role, "textbox" | "searchbox" | "combobox" | "spinbutton")
            && let Some(focused) = self.element(Aim::Focus, true).await?.filter(Aimed::is_password)
        {
            return Err(literal_password().page_text(focused.line()));
        }
        let submits = arguments["submit"] == true || slowly && text.contains(['\n', '\r']);
        let gesture = match submits {
            true => {
                let Gesture { classes, values, text, .. } = entry;
                Gesture { classes, values, text, ..key_gesture("Enter", ActionKind::Enter) }
            }
            false => entry,
        };
        Ok(vec![(element, gesture)])
    }

    /// Text that is the name of a secret stands for it, as with upstream's `--secrets`. No other goes into a password field.
    fn entry(&mut self, element: &Aimed, text: &str) -> Result<Gesture> {
        let call = self.call.clone();
        let mut gesture = Gesture::new(InputKind::Keys, Activity::Fill, None, "type");
        let mut shown = text.replace('\n', " ");
        let settings = call.settings();
        let mut names = settings.secrets.iter().map(|secret| &secret.name).chain(&settings.secret_spellings);
        if settings.credential_injection && names.any(|name| name == text) {
            let frame = Url::parse(&element.identity.facts.frame_url).unwrap_or_else(|_| call.tab().url());
            let secret = named_secret(call.settings(), text, &frame)?;
            self.message.secrets.insert(text.to_owned(), call.vault().text_of(secret, std::time::SystemTime::now()).0);
            gesture.classes.push(GateClass::CredentialInjection);
            shown = format!("the secret {text}");
        } else if element.is_password() && !text.is_empty() {
            let message = "A password is never typed as text. Give the name of a secret as the text (a person sets it at launch, with --credential-injection), or let the person sign in.";
            return Err(Error { message: message.to_owned(), ..literal_password() }.page_text(element.line()));
        } else if element.has(Flags::SECRET) {
            call.withhold_values();
            call.vault().insert(text);
            shown = MASK.to_owned();
        }
        gesture.text = Some(text.to_owned()).filter(|text| gesture.classes.is_empty() && !text.is_empty());
        gesture.values = format!("{} = {shown}", element.identity.name).into();
        Ok(gesture)
    }

    async fn identify(&self, aim: Aim<'_>, by_key: bool) -> Result<Option<Identity>> {
        let tab = self.call.tab();
        tab.unless_dialog(self.upstream.client.identify(&tab.page, aim, by_key)).await?.map_err(foreign_error)
    }

    async fn element<'a>(&self, aim: Aim<'a>, by_key: bool) -> Result<Option<Aimed<'a>>> {
        let Some(identity) = self.identify(aim, by_key).await? else { return Ok(None) };
        let tab = self.call.tab();
        let id = tab.unless_dialog(tab.page.pin(&identity)).await?;
        let reading = self.call.read().await?;
        let target = id.and_then(|id| reading.snapshot.by_id(id)).map(|ix| Element { reading, ix });
        target.iter().for_each(|target| self.call.actor().record(target));
        Ok(Some(Aimed { aim, identity, target }))
    }

    /// The address of the frame that a script's target is in.
    pub async fn frame_of_target(&self) -> Result<Option<Url>> {
        let Some(target) = self.text("target").filter(|target| !target.is_empty()) else { return Ok(None) };
        let identity = self.identify(Aim::Target(target), false).await?;
        Ok(identity.filter(|it| it.facts.frame_url.starts_with("http")).and_then(|it| it.facts.frame_url.parse().ok()))
    }

    /// Upstream's `mouse_down` and `mouse_up` act wherever the pointer was left.
    pub fn follow_pointer(&self) {
        let number = |names: [&str; 2]| names.iter().find_map(|name| self.message.arguments[name].as_f64());
        if let (Some(x), Some(y)) = (number(["x", "endX"]), number(["y", "endY"])) {
            *self.upstream.pointer.lock() = Point { x, y };
        }
    }

    async fn authorise(&self, interaction: &mut Interaction, element: &Aimed<'_>, gesture: &Gesture) -> Result<()> {
        // Reaching for an element scrolls, which would move it from under a point.
        if let Some(target) = element.target.clone().filter(|_| !matches!(element.aim, Aim::Point(_))) {
            match interaction.authorise(target, gesture).await {
                // Upstream waits longer for such an element, and has its own words if it stays so.
                Err(error)
                    if [Reason::Covered, Reason::Disabled, Reason::Unreachable, Reason::CrossOrigin]
                        .into_iter()
                        .any(|reason| error.is(reason)) => {}
                outcome => return outcome.map(drop),
            }
        }
        let permit = self.authorise_by_facts(element, gesture).await?;
        interaction.allow(permit).await
    }

    /// Judges an element that our reader cannot reach, by what the reader of its own frame says.
    async fn authorise_by_facts(&self, element: &Aimed<'_>, gesture: &Gesture) -> Result<Arc<Permit>> {
        let facts = |Identity { role, name, facts, .. }: Identity| ActionFacts {
            kind: gesture.activates.unwrap_or_default(),
            key: gesture.key.clone(),
            role,
            label: if name == facts.text { name } else { format!("{name}\n{}", facts.text).trim().to_owned() },
            ..facts.into()
        };
        let seen = facts(element.identity.clone());
        let finding = gesture.activates.and_then(|_| classify::action(&seen));
        let site =
            Url::parse(&seen.page_url).ok().filter(|url| url.has_host()).unwrap_or_else(|| self.call.tab().url());
        let request = Request::new(gesture.activity, &site).with(gesture.classes.iter().copied());
        let request = request.with(finding.map(|finding| finding.class)).carrying(gesture.text.clone());
        let asks = self.call.would_ask(&request);
        let target = format!("{} {:?}\n{}", seen.role, seen.label, seen.heading);
        let intent = Intent::new(request, gesture.verb).target(target.trim()).values(gesture.values.clone());
        let permit = self.call.authorise(intent.found(finding)).await?;
        if asks && self.identify(element.aim, gesture.input == InputKind::Keys).await?.map(facts) != Some(seen) {
            let message = "The target or its form changed while the person was asked, so nothing was done.";
            return Err(Error::new(Code::TargetChanged, message).because(Reason::Swapped));
        }
        Ok(permit)
    }
}

fn key_gesture(key: &str, kind: ActionKind) -> Gesture {
    let mut gesture = Gesture::new(InputKind::Keys, Activity::Key, Some(kind), "press a key");
    gesture.key = match key {
        " " => "Space",
        "\n" | "\r" | "NumpadEnter" => "Enter",
        key => key,
    }
    .to_owned();
    gesture.text = text_of(&gesture.key);
    gesture.values = format!("key = {}", gesture.key).into();
    gesture
}
