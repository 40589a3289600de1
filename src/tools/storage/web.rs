//! `manage_storage`.

use serde_json::json;

use super::cookies::Access;
use crate::browser::StorageKind;
use crate::model::text::clip;
use crate::tools::paging::listing::{Listing, same_call};
use crate::tools::paging::text_page::TextPage;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Option<Access>,
    kind: Option<StorageKind>,
    key: Option<String>,
    value: Option<String>,
    start_index: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    databases: Option<bool>,
}

pub fn manage_storage() -> Tool {
    let spec = Spec {
        name: "manage_storage".into(),
        pack: Pack::Storage,
        effect: Effect::ActsOn(&["set", "delete", "clear"]),
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "The page's local or session storage, with credentials masked.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let Arguments { action, kind, key, value, start_index, databases } = arguments;
    let (tab, vault) = (call.tab(), call.vault());
    let (access, kind) = (action.unwrap_or(Access::List), kind.unwrap_or_default());
    if !tab.url().origin().is_tuple() {
        return Err(Error::new(Code::UnsupportedContent, "Only a site's page has storage.")
            .hint(r#"navigate(url="https://example.com")"#));
    }
    if databases == Some(true) {
        return list_databases(&call, access).await;
    }
    if let (Some(key), Some(value)) = (&key, &value) {
        vault.offer_storage(key, value);
    }
    let permit = access.authorise(&call, &tab.url(), "key", (key.is_some(), value.is_some())).await?;
    if let (Access::Set, Some(key), Some(value)) = (access, &key, &value) {
        return tab.page.set_storage_item(&permit, kind, key, value).await.map(|()| Reply::new().with("set", true));
    }
    call.session().gather_secrets().await;
    let mut items = tab.unless_dialog(tab.page.storage_items(kind)).await?;
    items.iter().for_each(|item| vault.offer_storage(&item.name, &item.value));
    items.retain(|item| key.as_ref().is_none_or(|key| *key == item.name));
    items.sort_by(|a, b| a.name.cmp(&b.name));
    let opening = same_call(&call, "start_index");
    match (access, items.first()) {
        (Access::Get | Access::Delete, None) => {
            Err(Error::new(Code::NotFound, "Nothing is stored under that key.").hint("manage_storage()"))
        }
        (Access::Delete | Access::Clear, _) => {
            tab.page.remove_storage_items(&permit, kind, key.as_deref()).await?;
            Ok(Reply::new().with("removed", items.len()))
        }
        (Access::Get, Some(item)) => {
            let value = vault.redact_named(&item.name, &item.value);
            let page = TextPage::cut(&call, &value, start_index, None)?;
            Ok(page.reply().footer(page.rest(&opening).map(|rest| format!("not read: {rest}")).unwrap_or_default()))
        }
        _ => {
            let window = Listing::new("item", items.len(), start_index, None).values(&call, 0, |at| {
                let value = vault.redact_named(&items[at].name, &items[at].value);
                json!({ "key": items[at].name, "value": clip(&value, 200) })
            })?;
            Ok(window.reply(&opening, "start_index").line(window.array()))
        }
    }
}

/// Only their names: what they hold has no bound.
async fn list_databases(call: &PageCall, access: Access) -> Result<Reply> {
    if access != Access::List {
        return Err(Error::new(Code::NotImplemented, "IndexedDB can only be listed.").hint("manage_storage()"));
    }
    let tab = call.tab();
    access.authorise(call, &tab.url(), "key", (false, false)).await?;
    let names = tab.unless_dialog(tab.page.database_names()).await?;
    Ok(Reply::new().with("databases", names.len()).line(names.join("\n")))
}
