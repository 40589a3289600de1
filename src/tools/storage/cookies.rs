//! `manage_cookies`, and the actions that it shares with `manage_storage`.

use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use crate::browser::{Cookie, CookieFilter};
use crate::config::GateClass;
use crate::model::text::clip;
use crate::policy::{Activity, MASK, Permit, Request, Spend, Vault, parse_url};
use crate::tools::paging::listing::{Listing, same_call};
use crate::tools::prelude::*;
use crate::tools::transfer::saved_login::timestamp;

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    List,
    Get,
    Set,
    Delete,
    Clear,
}

impl Access {
    /// `given` says whether the call has the name and the value, which `noun` calls "name" or "key".
    pub async fn authorise(
        self,
        call: &SessionCall,
        url: &Url,
        noun: &str,
        given: (bool, bool),
    ) -> Result<Arc<Permit>> {
        let class = match (self, given) {
            (Self::Get | Self::Delete, (false, _)) => {
                return Err(Error::bad_params(format!("That action needs a `{noun}`.")));
            }
            (Self::Set, (false, _) | (_, false)) => {
                return Err(Error::bad_params(format!("set needs a `{noun}` and a `value`.")));
            }
            (Self::List | Self::Get, _) => None,
            (Self::Set, _) => Some(GateClass::StorageLoad),
            (Self::Delete | Self::Clear, _) => Some(GateClass::StorageClear),
        };
        let text = (self == Self::Set).then(|| call.arguments.to_string());
        let request = Request::new(Activity::StorageAccess, url).with(class).carrying(text);
        let permit = call.authorise(call.intent(request)).await?;
        class.map_or(Ok(()), |_| call.spend(Spend::Action)).map(|()| permit)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Option<Access>,
    name: Option<String>,
    value: Option<String>,
    /// Only cookies sent there
    url: Option<String>,
    start_index: Option<usize>,
}

pub fn manage_cookies() -> Tool {
    let spec = Spec {
        name: "manage_cookies".into(),
        pack: Pack::Storage,
        effect: Effect::ActsOn(&["set", "delete", "clear"]),
        gate: Gate::ByTarget,
        needs: needs::Session,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "The session's cookies, with credentials masked.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: SessionCall, arguments: Arguments) -> Result<Reply> {
    let Arguments { action, name, value, url, start_index } = arguments;
    let (session, access) = (call.session(), action.unwrap_or(Access::List));
    let url = url.as_deref().map(parse_url).transpose()?;
    let site = url
        .clone()
        .map_or_else(|| session.current_tab().map_or_else(|_| parse_url("about:blank"), |tab| Ok(tab.url())), Ok)?;
    if let (Some(name), Some(value)) = (&name, &value) {
        call.vault().offer_cookie(name, value, false);
    }
    access.authorise(&call, &site, "name", (name.is_some(), value.is_some())).await?;
    let context = &session.context;
    if let (Access::Set, Some(name), Some(value)) = (access, name.clone(), value) {
        let domain =
            site.host_str().ok_or_else(|| Error::bad_params("set needs a `url`, or an open page."))?.to_owned();
        context
            .add_cookies(&[Cookie {
                name,
                value,
                domain,
                path: "/".into(),
                secure: site.scheme() == "https",
                ..Cookie::default()
            }])
            .await?;
        return Ok(Reply::new().with("set", true));
    }
    session.gather_secrets().await;
    let mut cookies = context.cookies(url.as_ref().map(Url::as_str).as_slice()).await?;
    cookies.retain(|cookie| name.as_ref().is_none_or(|name| *name == cookie.name));
    if cookies.is_empty() && matches!(access, Access::Get | Access::Delete) {
        return Err(Error::new(Code::NotFound, "There is no cookie with that name.").hint("manage_cookies()"));
    }
    if matches!(access, Access::Delete | Access::Clear) {
        for Cookie { name, domain, path, .. } in cookies.iter().cloned() {
            context.clear_cookies(&CookieFilter { name: Some(name), domain: Some(domain), path: Some(path) }).await?;
        }
        return Ok(Reply::new().with("removed", cookies.len()));
    }
    let most = if access == Access::Get { 4096 } else { 100 };
    let window = Listing::new("cookie", cookies.len(), start_index, None)
        .values(&call, 0, |at| shown(&cookies[at], call.vault(), most))?;
    Ok(window.reply(&same_call(&call, "start_index"), "start_index").line(window.array()))
}

fn shown(cookie: &Cookie, vault: &Vault, most_chars: usize) -> Value {
    let value = if cookie.http_only { MASK.to_owned() } else { vault.redact_named(&cookie.name, &cookie.value) };
    let fields = Reply::new().with("name", &cookie.name).with("value", clip(&value, most_chars));
    let fields = fields.with("domain", &cookie.domain).with("path", &cookie.path);
    let fields = fields.with("expires", cookie.expires.and_then(timestamp).unwrap_or("session".into()));
    json!(
        fields
            .with("http_only", cookie.http_only)
            .with("secure", cookie.secure)
            .with("same_site", &cookie.same_site)
            .header
    )
}
