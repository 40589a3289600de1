//! The classes of action that a gate asks about, and the `PREAUTH` entries that name them.

use std::{str::FromStr, time::Duration};

use super::{Choice, OriginPattern, choices::choice};

choice! {
    /// Why an action needs a person's yes. A later class is the graver one.
    GateClass {
        FormSubmit = "form_submit",
        EvaluateScript = "evaluate_script",
        StorageLoad = "storage_load",
        StorageClear = "storage_clear",
        FileUpload = "file_upload",
        DownloadToDisk = "download_to_disk",
        ClipboardRead = "clipboard_read",
        CrossSiteData = "cross_site_data",
        DialogAccept = "dialog_accept",
        NavigationOfflist = "navigation_offlist",
        SensitiveOrigin = "sensitive_origin",
        BudgetReset = "budget_reset",
        LegalAssent = "legal_assent",
        BroadcastSubmit = "broadcast_submit",
        DestructiveSubmit = "destructive_submit",
        CredentialSubmit = "credential_submit",
        CredentialInjection = "credential_injection",
        PaymentForm = "payment_form",
        HostCode = "host_code",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Can be allowed ahead of time.
    One,
    /// Always asks.
    Two,
}

impl GateClass {
    pub fn tier(self) -> Tier {
        if self <= Self::DialogAccept { Tier::One } else { Tier::Two }
    }
}

/// One `class@origin[:ttl]` entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Preauth {
    pub class: GateClass,
    pub origin: OriginPattern,
    /// Counted from the server's start.
    pub ttl: Option<Duration>,
}

impl FromStr for Preauth {
    type Err = String;

    fn from_str(entry: &str) -> Result<Self, String> {
        let (class, rest) = entry.split_once('@').ok_or_else(|| {
            format!("{entry:?} is not class@origin[:ttl], such as form_submit@https://example.com:30m")
        })?;
        let class = GateClass::parse(class)?;
        if class.tier() == Tier::Two {
            return Err(format!("{class} always asks a person and cannot be allowed ahead of time"));
        }
        // A bare number is a port where one can stand, and seconds where the origin already has its port.
        let whole = rest.parse();
        let (origin, ttl) = match (whole, rest.rsplit_once(':')) {
            (Ok(origin), _) => (origin, None),
            (Err(_), Some((origin, ttl))) if ttl.starts_with(|c: char| c.is_ascii_digit()) => {
                (origin.parse()?, Some(parse_ttl(ttl.trim())?))
            }
            (Err(problem), _) => return Err(problem),
        };
        Ok(Self { class, origin, ttl })
    }
}

fn parse_ttl(text: &str) -> Result<Duration, String> {
    // To humantime, "30M" is months.
    let ttl = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(&text.to_lowercase()));
    let ttl = ttl.ok().filter(|ttl| (1..=u32::MAX.into()).contains(&ttl.as_secs()));
    ttl.ok_or_else(|| format!("{text:?} is not a time such as 90s, 30m, 8h or 1d"))
}
