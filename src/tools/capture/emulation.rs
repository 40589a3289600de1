//! `emulate`.

use serde_json::Value;

use crate::browser::Media;
use crate::tools::arguments::viewport::parse_viewport;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Such as "390x844"
    #[schemars(with = "Option<String>")]
    viewport: Option<Value>,
    color_scheme: Option<Scheme>,
    reduced_motion: Option<Motion>,
    media: Option<Medium>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Scheme {
    Light,
    Dark,
    NoPreference,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Motion {
    Reduce,
    NoPreference,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Medium {
    Screen,
    Print,
}

pub fn emulate() -> Tool {
    let spec = Spec {
        name: "emulate".into(),
        pack: Pack::Capture,
        effect: Effect::Steers,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Change this page's viewport or media features.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let viewport = arguments.viewport.as_ref().map(parse_viewport).transpose()?;
    let media = Media {
        media: arguments.media.map(|medium| if medium == Medium::Print { "print" } else { "screen" }),
        color_scheme: arguments.color_scheme.map(|scheme| match scheme {
            Scheme::Light => "light",
            Scheme::Dark => "dark",
            Scheme::NoPreference => "no-preference",
        }),
        reduced_motion: arguments
            .reduced_motion
            .map(|it| if it == Motion::Reduce { "reduce" } else { "no-preference" }),
    };
    let tab = call.tab();
    if media != Media::default() {
        tab.page.emulate_media(&media).await?;
    } else if viewport.is_none() {
        return Err(Error::bad_params("emulate needs something to change.").hint(r#"emulate(viewport="390x844")"#));
    }
    if let Some(viewport) = viewport {
        tab.page.set_viewport(viewport).await?;
    }
    tab.forget_reading();
    Observation::passive(call.actor(), None).settle().await?;
    let reply = Reply::new().with("viewport", viewport).with("color_scheme", media.color_scheme);
    Ok(reply.with("reduced_motion", media.reduced_motion).with("media", media.media))
}
