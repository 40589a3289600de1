//! What a person's answers still allow after their calls have returned, for them to see and to revoke.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use super::grants::{Grant, Origins, Until};
use super::{Approval, Consent};

pub(crate) struct Remembered {
    /// Equal for grants that cover the same.
    pub id: u32,
    pub covers: String,
    /// `None` if no time ends it.
    pub left: Option<Duration>,
}

impl Grant {
    fn remembered(&self, now: Instant) -> Option<Remembered> {
        let classes = self.classes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let (covers, left) = match (&self.until, &self.origin) {
            (Until::Time(end), Origins::From(site)) if self.source == Approval::Remembered => {
                let only = self.shape.as_ref().map(|shape| shape.as_limit(site));
                (format!("{classes} on {site}{}", only.unwrap_or_default()), Some(end.checked_duration_since(now)?))
            }
            (Until::MoreIsRead(_), Origins::Site(site)) => (format!("{classes} to {site}"), None),
            (Until::SessionEnds(_), Origins::Within(site)) => (format!("everything on the test site {site}"), None),
            _ => return None,
        };
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(&covers) as u32;
        Some(Remembered { id, covers, left })
    }
}

impl Consent {
    /// Newest first.
    pub(crate) fn remembered(&self, now: Instant) -> Vec<Remembered> {
        let mut seen = std::collections::HashSet::new();
        self.grants
            .lock()
            .iter()
            .rev()
            .filter_map(|grant| grant.remembered(now))
            .filter(|it| seen.insert(it.id))
            .collect()
    }

    pub(crate) fn forget(&self, id: u32, now: Instant) {
        self.grants.lock().retain(|grant| grant.remembered(now).is_none_or(|it| it.id != id));
    }
}
