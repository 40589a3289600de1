//! The folders that tools may read and write. A path is judged after its links are resolved.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use super::{NewFile, file_error, safe_file_name};
use crate::{
    config::Settings,
    error::{Error, Reason, Result},
};

#[derive(Debug, Clone)]
pub struct Roots {
    roots: Vec<PathBuf>,
    downloads: PathBuf,
    state: PathBuf,
}

impl Roots {
    pub fn new(settings: &Settings) -> Self {
        Self {
            roots: settings.allowed_roots.clone(),
            downloads: settings.download_dir.clone(),
            state: settings.state_dir.clone(),
        }
    }

    /// The real path of an existing file that a tool may read.
    pub fn readable(&self, path: &str) -> Result<PathBuf> {
        let real = self.confine(path)?;
        match real.metadata() {
            Ok(found) if found.is_file() => Ok(real),
            Ok(_) => Err(Error::bad_params(format!("{} is not a plain file.", real.display()))),
            Err(why) => Err(file_error("read that file", &real, &why)),
        }
    }

    /// Begins a file at `path`. Without a path, or given a folder, the file is called `name`, which is sanitised.
    pub fn create(&self, path: Option<&str>, name: &str) -> Result<NewFile> {
        let path = path.unwrap_or_default();
        let real = self.confine(path)?;
        let is_folder = path.trim().is_empty() || path.ends_with(std::path::is_separator) || real.is_dir();
        NewFile::at(if is_folder { real.join(safe_file_name(name)) } else { real })
    }

    /// Writes a new file whole, and returns where it went.
    pub fn save(&self, path: Option<&str>, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        self.create(path, name)?.fill(bytes)
    }

    pub fn allows(&self, path: &str) -> bool {
        self.confine(path).is_ok()
    }

    /// A relative path starts in the download folder.
    fn confine(&self, path: &str) -> Result<PathBuf> {
        let in_home = Path::new(path.trim()).strip_prefix("~").ok().zip(directories::BaseDirs::new());
        let full = in_home.map_or_else(|| self.downloads.join(path.trim()), |(rest, base)| base.home_dir().join(rest));
        // Windows contacts a share's host, with the user's credentials, as soon as its path is looked at.
        if cfg!(windows) && names_a_host(&full) && !self.roots.iter().any(|root| full.starts_with(root)) {
            return Err(Error::bad_params("A network or device path must be under ALLOWED_ROOTS.")
                .because(Reason::OutsideRoots));
        }
        let real = resolve(&full).map_err(|why| Error::bad_params(format!("The path cannot be used: {why}.")))?;
        let state = resolve(&self.state).unwrap_or_else(|_| self.state.clone());
        // A wide root such as the home folder does not open the audit trail and the control page's address.
        let opens = |root: &PathBuf| real.starts_with(root) && (!real.starts_with(&state) || root.starts_with(&state));
        if self.roots.iter().filter_map(|root| resolve(root).ok()).any(|root| opens(&root)) {
            return Ok(real);
        }
        let roots: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
        let message = format!(
            "The path leads outside ALLOWED_ROOTS ({}) or into Porthole's own state. Give a relative one.",
            roots.join(", ")
        );
        Err(Error::bad_params(message).because(Reason::OutsideRoots))
    }
}

/// `\\host\share`, with either slash, and the device forms that can hold one.
pub(super) fn names_a_host(path: &Path) -> bool {
    let text = path.to_string_lossy().replace('/', "\\");
    let is_drive = text.strip_prefix(r"\\?\").is_some_and(|rest| rest.chars().nth(1) == Some(':'));
    text.starts_with(r"\\") && !is_drive || text.contains(r"\??\")
}

/// Resolves the part of a path that exists, and appends the rest.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).ok_or(io::ErrorKind::NotFound)?;
    let mut real = dunce::canonicalize(existing)?;
    for component in path.components().skip(existing.components().count()) {
        match component {
            Component::Normal(name) if !name.as_encoded_bytes().contains(&0) => real.push(name),
            _ => return Err(io::Error::other("it has a NUL, or a .. after a folder that does not exist")),
        }
    }
    Ok(real)
}
