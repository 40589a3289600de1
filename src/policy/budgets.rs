//! What one session may spend before a person has to look.

use std::{collections::HashSet, time::Instant};

use serde::Serialize;
use url::{Origin, Url};

use super::Permit;
use crate::{
    config::{GateClass, Limits},
    error::{Code, Error, Result},
};

#[derive(Debug, Clone, Copy)]
pub enum Spend<'u> {
    Action,
    /// With its destination, where that is known.
    Navigation(Option<&'u Url>),
    Download,
}

#[derive(Debug)]
pub struct Budgets {
    limits: Limits,
    since: Instant,
    actions: u64,
    navigations: u64,
    downloads: u64,
    origins: HashSet<Origin>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct BudgetReport {
    pub actions: Usage,
    pub navigations: Usage,
    pub new_origins: Usage,
    pub downloads: Usage,
    pub session_s: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub used: u64,
    pub limit: u64,
}

impl Budgets {
    pub fn new(limits: Limits, now: Instant) -> Self {
        Self { limits, since: now, actions: 0, navigations: 0, downloads: 0, origins: HashSet::new() }
    }

    /// Whether [`Self::spend`] would succeed; spares a person a prompt for what would then be refused.
    pub fn check(&self, spend: Spend, now: Instant) -> Result<()> {
        let report = self.report(now);
        report.session_s.require("MAX_SESSION_S", "seconds")?;
        match spend {
            Spend::Action => report.actions.require("MAX_ACTIONS", "actions"),
            Spend::Download => report.downloads.require("MAX_DOWNLOADS", "downloads"),
            Spend::Navigation(url) => {
                report.navigations.require("MAX_NAVIGATIONS", "navigations")?;
                self.new_origin(url).map_or(Ok(()), |_| report.new_origins.require("MAX_NEW_ORIGINS", "new origins"))
            }
        }
    }

    /// A refusal spends nothing.
    pub fn spend(&mut self, spend: Spend, now: Instant) -> Result<()> {
        self.check(spend, now)?;
        match spend {
            Spend::Action => self.actions += 1,
            Spend::Download => self.downloads += 1,
            Spend::Navigation(url) => {
                self.navigations += 1;
                self.origins.extend(self.new_origin(url));
            }
        }
        Ok(())
    }

    fn new_origin(&self, url: Option<&Url>) -> Option<Origin> {
        url.map(Url::origin).filter(|origin| origin.is_tuple() && !self.origins.contains(origin))
    }

    pub fn report(&self, now: Instant) -> BudgetReport {
        let usage = |used, limit: u32| Usage { used, limit: limit.into() };
        BudgetReport {
            actions: usage(self.actions, self.limits.max_actions),
            navigations: usage(self.navigations, self.limits.max_navigations),
            new_origins: usage(self.origins.len() as u64, self.limits.max_new_origins),
            downloads: usage(self.downloads, self.limits.max_downloads),
            session_s: Usage {
                used: now.duration_since(self.since).as_secs(),
                limit: self.limits.max_session.as_secs(),
            },
        }
    }

    /// Needs a permit for `budget_reset`.
    pub fn reset(&mut self, permit: &Permit, now: Instant) -> Result<()> {
        if !permit.classes().contains(&GateClass::BudgetReset) {
            return Err(Error::new(Code::ConfirmationRequired, "Only a person can reset the budgets."));
        }
        *self = Self::new(self.limits, now);
        Ok(())
    }
}

impl Usage {
    fn require(self, setting: &str, unit: &str) -> Result<()> {
        if self.used < self.limit {
            return Ok(());
        }
        let message =
            format!("This session has used its {} {unit} ({setting}). A person can allow a reset.", self.limit);
        Err(Error::new(Code::BudgetExhausted, message).hint(r#"manage_session(action="reset_budgets")"#))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        config::Settings,
        policy::{Activity, Approval, Consent, Decision, Request},
    };

    #[test]
    fn each_budget_runs_out_alone_and_only_a_person_resets() {
        let settings =
            Settings::from_pairs(&[("MAX_ACTIONS", "1"), ("MAX_NAVIGATIONS", "3"), ("MAX_NEW_ORIGINS", "1")]).unwrap();
        let now = Instant::now();
        let mut budgets = Budgets::new(settings.limits, now);
        let [a, b, blank] = ["https://a.example", "https://b.example", "about:blank"].map(|url| url.parse().unwrap());
        let go = |url| Spend::Navigation(Some(url));
        let steps = [
            (Spend::Action, ""),
            (Spend::Action, "MAX_ACTIONS"),
            (go(&a), ""),
            (go(&b), "MAX_NEW_ORIGINS"),
            (go(&a), ""),
            (go(&blank), ""),
            (go(&a), "MAX_NAVIGATIONS"),
            (Spend::Download, ""),
        ];
        for (spend, refused_by) in steps {
            let message = budgets.spend(spend, now).err().map(|error| error.message).unwrap_or_default();
            assert!(
                message.contains(refused_by) && message.is_empty() == refused_by.is_empty(),
                "{spend:?}: {message}"
            );
        }
        let late = now + settings.limits.max_session;
        assert_eq!(budgets.check(Spend::Download, late).unwrap_err().code, Code::BudgetExhausted);

        assert!(budgets.reset(&Permit::for_tests(), late).is_err());
        let request = Request::new(Activity::Other, &a).with([GateClass::BudgetReset]);
        let Decision::Ask(pending) = Consent::new(&settings, now).decide(&request, now) else { panic!("did not ask") };
        budgets.reset(&pending.allow(Approval::Terminal), late).unwrap();
        assert!(budgets.spend(go(&b), late).is_ok());
    }
}
