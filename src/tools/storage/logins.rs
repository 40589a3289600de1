//! `save_auth_state` and `load_auth_state`.

use crate::browser::offer_state;
use crate::policy::Activity;
use crate::tools::prelude::*;
use crate::tools::transfer::saved_login::SavedLogin;
use crate::tools::transfer::saving::saved;

#[derive(Deserialize, JsonSchema)]
struct SaveArguments {
    path: Option<String>,
}

pub fn save_auth_state() -> Tool {
    let spec = Spec {
        name: "save_auth_state".into(),
        pack: Pack::Storage,
        effect: Effect::Reads,
        gate: Gate::Upfront(Activity::StorageAccess, None),
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Save the session's sign-ins (cookies and storage) to an owner-only file.".into(),
    };
    Tool::new(spec, save)
}

async fn save(call: PageCall, arguments: SaveArguments) -> Result<Reply> {
    let file = call.new_file(arguments.path.as_deref(), &call.file_name("auth.json"))?;
    let session = call.session();
    let origins = session.tabs().into_iter().map(|tab| tab.url().origin()).filter(url::Origin::is_tuple);
    let sites = origins.map(|origin| origin.ascii_serialization()).collect();
    let state = session.context.full_storage_state().await?;
    let login = SavedLogin::new(sites, state);
    offer_state(call.vault(), &login.state);
    let text = format!("{:#}\n", serde_json::json!(login));
    // Only a login gives way: any other file of that name is kept.
    let replaced = arguments.path.is_some() && SavedLogin::is_at(file.wanted());
    let path = if replaced { file.replace(text.as_bytes()) } else { file.fill(text.as_bytes()) }?;
    Ok(login.reply(saved(&path).with("replaced", replaced)))
}

#[derive(Deserialize, JsonSchema)]
struct LoadArguments {
    path: String,
}

pub fn load_auth_state() -> Tool {
    let spec = Spec {
        name: "load_auth_state".into(),
        pack: Pack::Storage,
        effect: Effect::Steers,
        gate: Gate::ByTarget,
        needs: needs::SessionName,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "Add a saved login, or a Playwright storage state, to the session; then navigate.".into(),
    };
    Tool::new(spec, load)
}

async fn load(call: Call, arguments: LoadArguments) -> Result<Reply> {
    let (login, permit) = SavedLogin::admit(&call, &arguments.path).await?;
    let session = call.starting(call.client().session_or_new(call.common.session.as_deref())).await?;
    session.refuse_if_taken_over()?;
    session.context.merge_storage_state(&permit, &login.state).await?;
    Ok(login.reply(Reply::new().with("session", &session.name)))
}
