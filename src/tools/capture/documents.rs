//! `save_page` and `export_pdf`.

use super::mhtml;
use crate::policy::Activity;
use crate::tools::media::images::masked;
use crate::tools::prelude::*;
use crate::tools::transfer::saving::{extension_of, saved};

#[derive(Deserialize, JsonSchema)]
struct PageArguments {
    path: Option<String>,
    format: Option<Format>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Format {
    Mhtml,
    Html,
}

pub fn save_page() -> Tool {
    let spec = Spec {
        name: "save_page".into(),
        pack: Pack::Capture,
        effect: Effect::Steers,
        gate: Gate::Upfront(Activity::Screenshot, None),
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Save the page as it is now: mhtml (default) includes its images and styles.".into(),
    };
    Tool::new(spec, page)
}

async fn page(call: PageCall, arguments: PageArguments) -> Result<Reply> {
    let (path, tab) = (arguments.path.as_deref(), call.tab());
    let is_html = arguments.format.map_or(extension_of(path).starts_with("htm"), |format| format == Format::Html);
    let file = call.new_file(path, &call.file_name(if is_html { "html" } else { "mhtml" }))?;
    let masked = masked(&call).await?;
    let copy = tab.unless_dialog(async { if is_html { masked.html().await } else { masked.mhtml().await } }).await;
    masked.unmask().await;
    let copy = copy.map_err(|error| match error.code {
        Code::LaneUnsupported => error.hint(r#"save_page(format="html")"#),
        _ => error,
    })?;
    let redacted = if is_html { call.vault().redact(&copy).into_owned() } else { mhtml::redact(&copy, call.vault()) };
    Ok(saved(&file.fill(redacted.as_bytes())?))
}

#[derive(Deserialize, JsonSchema)]
struct PdfArguments {
    path: Option<String>,
    landscape: Option<bool>,
    /// 0.1 to 2
    scale: Option<f64>,
}

pub fn export_pdf() -> Tool {
    let spec = Spec {
        name: "export_pdf".into(),
        pack: Pack::Capture,
        effect: Effect::Steers,
        gate: Gate::Upfront(Activity::Screenshot, None),
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Print the page to a PDF file.".into(),
    };
    Tool::new(spec, pdf)
}

async fn pdf(call: PageCall, arguments: PdfArguments) -> Result<Reply> {
    let scale = arguments.scale.unwrap_or(1.0);
    if !(0.1..=2.0).contains(&scale) {
        return Err(Error::bad_params("`scale` is from 0.1 to 2."));
    }
    let file = call.new_file(arguments.path.as_deref(), &call.file_name("pdf"))?;
    let masked = masked(&call).await?;
    let bytes = call.tab().unless_dialog(masked.pdf(arguments.landscape.unwrap_or(false), scale)).await;
    masked.unmask().await;
    Ok(saved(&file.fill(&bytes?[..])?))
}
