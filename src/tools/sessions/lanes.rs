//! `manage_session(action="lanes")`, and the lane that status recommends for the open page.

use serde_json::json;

use crate::browser::Installed;
use crate::config::{Choice, Lane};
use crate::model::text::clip;
use crate::store::{LaneRecord, Roots, Sites};
use crate::tools::prelude::*;
use crate::tools::transfer::saving::saved;

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Operation {
    #[serde(alias = "status")]
    Show,
    Export,
    ExportAll,
    Import,
    ImportApply,
    Forget,
}

pub(super) fn run(call: &Call, operation: Option<Operation>, site: Option<&str>, path: Option<&str>) -> Result<Reply> {
    let record = &call.client().host.lanes;
    let site = site.filter(|site| *site != "all").map(crate::policy::parse_url).transpose()?;
    let site = site.as_ref().and_then(LaneRecord::site_of);
    let is_meant = |name: &String| site.as_ref().is_none_or(|site| site == name);
    let mut sites = record.sites();
    sites.retain(|name, _| is_meant(name));
    let mut reply = Reply::new();
    match operation.unwrap_or(Operation::Show) {
        Operation::Show => {}
        Operation::Export | Operation::ExportAll => {
            let file = call.new_file(path, "lanes.json")?.fill(&LaneRecord::file_of(&sites)[..])?;
            return Ok(saved(&file).with("sites", sites.len()));
        }
        Operation::Forget => {
            record.change(|all| all.retain(|name, _| !is_meant(name)))?;
            return Ok(reply.with("forgotten", sites.len()));
        }
        importing @ (Operation::Import | Operation::ImportApply) => {
            let path = path.ok_or_else(|| Error::bad_params("That `op` needs a `path`."))?;
            sites = LaneRecord::read(&Roots::new(call.settings()).readable(path)?)?;
            if importing == Operation::ImportApply {
                record.change(|all| all.extend(sites.clone()))?;
            }
            reply = reply
                .with("imported", if importing == Operation::Import { "not yet: import_apply does" } else { "yes" });
        }
    }
    Ok(listing(&sites, reply))
}

fn listing(sites: &Sites, reply: Reply) -> Reply {
    let line =
        |reply: Reply, (site, lanes)| reply.line(format!("{} {}", clip(String::as_str(site), 100), json!(lanes)));
    sites.iter().fold(reply.with("sites", sites.len()), line)
}

/// A lane that the current page's site has let in. Advice only: nothing changes lane by itself.
pub(super) fn advice(call: &Call, installed: &Installed) -> Option<(Lane, &'static str)> {
    let session = call.client().session(call.common.session.as_deref()).ok()?;
    let tab = session.tabs().into_iter().find(|tab| session.is_current(tab))?;
    let seen = call.client().host.lanes.sites().remove(&LaneRecord::site_of(&tab.url())?)?;
    let lanes = || [session.options.lane].into_iter().chain(installed.browsers.iter().map(|browser| browser.lane));
    if let Some(lane) = lanes().find(|lane| seen.get(lane.name()).is_some_and(|visit| visit.loaded)) {
        return Some((lane, "this site last loaded there"));
    }
    Some(match lanes().find(|lane| !seen.contains_key(lane.name())) {
        Some(lane) => (lane, "this site blocked the lanes that were tried, and this one was not"),
        None => (Lane::Attach, "this site blocked every installed browser; a person can launch with --attach"),
    })
}
