//! `manage_clipboard`.

use crate::config::GateClass;
use crate::policy::{Activity, Request, Spend};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Access,
    text: Option<String>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Access {
    Read,
    Write,
}

pub fn manage_clipboard() -> Tool {
    let spec = Spec {
        name: "manage_clipboard".into(),
        pack: Pack::Files,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(20),
        description: "Read or write the clipboard's text.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let text = arguments.text.as_deref().filter(|_| arguments.action == Access::Write);
    if arguments.action == Access::Write && text.is_none() {
        return Err(Error::bad_params("write needs `text`.").hint(r#"manage_clipboard(action="write", text="hello")"#));
    }
    let tab = call.tab();
    let request =
        Request::new(Activity::StorageAccess, &tab.url()).with(text.is_none().then_some(GateClass::ClipboardRead));
    let permit = call.authorise(call.intent(request.carrying(text.map(str::to_owned)))).await?;
    call.spend(Spend::Action)?;
    let read = tab.unless_dialog(tab.page.clipboard(&permit, text)).await?;
    call.session().gather_secrets().await;
    Ok(Reply::new().with("chars", text.unwrap_or(&read).chars().count()).line(read))
}
