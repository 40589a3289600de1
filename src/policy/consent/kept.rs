//! The grants that a person has kept for good, as they are stored.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::grants::{Grant, Origins, Until};
use super::{Approval, Pending};
use crate::config::{GateClass, Tier};
use crate::policy::classify::Shape;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptGrant {
    /// Never used twice, so that the audit's is unambiguous.
    pub id: u32,
    pub class: GateClass,
    /// An origin; for `cross_site_data`, the site that may be told.
    pub site: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    pub since: DateTime<Utc>,
}

impl KeptGrant {
    /// `None` for tier 2, which only an edit of the file can have put there.
    pub(super) fn grant(self) -> Option<Grant> {
        let Self { id, class, site, shape, .. } = self;
        let origin = if class == GateClass::CrossSiteData { Origins::Site(site) } else { Origins::From(site) };
        let grant = Grant { classes: vec![class], origin, shape, until: Until::Exit, source: Approval::Kept(id) };
        (class.tier() == Tier::One).then_some(grant)
    }

    /// `form_submit on https://a.example, only POST /items/*`
    pub fn describe(&self) -> String {
        let shape = self.shape.as_ref().map(|shape| shape.as_limit(&self.site));
        let link = if self.class == GateClass::CrossSiteData { "to" } else { "on" };
        format!("{} {link} {}{}", self.class, self.site, shape.unwrap_or_default())
    }
}

impl Pending {
    /// What "remember" covers, as grants that are yet to be numbered.
    pub fn as_kept(&self, since: DateTime<Utc>) -> Vec<KeptGrant> {
        let kept = |&class: &GateClass| {
            let site = if class == GateClass::CrossSiteData { self.site.clone()? } else { self.origin.clone() };
            let shape = self.shape.clone().filter(|_| class == GateClass::FormSubmit);
            Some(KeptGrant { id: 0, class, site, shape, since })
        };
        self.classes.iter().filter(|_| self.can_remember).filter_map(kept).collect()
    }
}
