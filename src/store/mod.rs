//! Files that Porthole writes: always whole, and readable by their owner only.

mod atomic;
mod audit;
mod file_name;
mod grants;
mod lanes;
mod lock;
mod pairing;
mod profile;
mod recording;
mod roots;
#[cfg(test)]
mod tests;
mod versioned;

pub(crate) use atomic::sweep_unfinished;
pub use atomic::{NewFile, create_private_dir, write_private};
pub use audit::{AuditFilter, AuditLog, Fate, Granted, Record, WriteRecord};
pub use file_name::safe_file_name;
pub use grants::GrantFile;
pub(crate) use lanes::{LaneRecord, Sites};
pub use lock::{lock, unlock};
pub(crate) use pairing::Pairing;
pub(crate) use profile::Profile;
pub use recording::{Exchange, Recording};
pub use roots::Roots;
pub use versioned::{read_limited, read_versioned};

pub(crate) use crate::config::{plain_json, text_of_file};
use crate::error::{Code, Error, Reason};

/// `verb` completes "Cannot ...".
pub fn file_error(verb: &str, path: &std::path::Path, why: &std::io::Error) -> Error {
    let code = if why.kind() == std::io::ErrorKind::NotFound { Code::NotFound } else { Code::ValidationFailed };
    // The name may be one that a site chose.
    let folder = path.parent().unwrap_or(path).display();
    Error::new(code, format!("Cannot {verb} in {folder}: {why}."))
        .because(Reason::File)
        .page_text(path.display().to_string())
}
