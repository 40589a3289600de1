//! Where Porthole keeps its files on this machine.

use std::path::{Path, PathBuf};

use directories::{ProjectDirs, UserDirs};

/// The machine's usual places, before any setting moves them.
#[derive(Debug, Clone)]
pub struct Directories {
    pub home: PathBuf,
    /// Relative paths in settings start here.
    pub current: PathBuf,
    pub cache: PathBuf,
    pub state: PathBuf,
    pub downloads: PathBuf,
}

impl Directories {
    pub fn of_user() -> Self {
        let current = std::env::current_dir().unwrap_or_default();
        let (Some(project), Some(user)) = (ProjectDirs::from("", "", "porthole"), UserDirs::new()) else {
            return Self::under(&current.join(".porthole"));
        };
        let downloads = user.download_dir().map_or_else(|| user.home_dir().join("Downloads"), Path::to_owned);
        Self {
            home: user.home_dir().to_owned(),
            current,
            cache: project.cache_dir().to_owned(),
            state: project.state_dir().unwrap_or(project.data_local_dir()).to_owned(),
            // A folder of our own: it is the default root, and the person's other downloads are not the agent's to upload.
            downloads: downloads.join("porthole"),
        }
    }

    /// Everything below one folder.
    pub fn under(root: &Path) -> Self {
        let (cache, state, downloads) = (root.join("cache"), root.join("state"), root.join("downloads"));
        Self { home: root.to_owned(), current: root.to_owned(), cache, state, downloads }
    }

    /// The file that `porthole lock` writes. `STATE_DIR` does not move it, or that setting would lift the lock.
    pub fn lock_file(&self) -> PathBuf {
        self.state.join("strict.lock")
    }

    /// Some clients pass `XDG_STATE_HOME` on to their servers and some do not, so the lock is also kept where it would be without.
    pub(super) fn fixed_lock_file(&self) -> PathBuf {
        if cfg!(any(windows, target_os = "macos")) {
            self.lock_file()
        } else {
            self.home.join(".local/state/porthole/strict.lock")
        }
    }

    /// Clients start servers without a shell, so `~` is expanded here.
    pub fn absolute(&self, text: &str) -> PathBuf {
        let path = Path::new(text);
        path.strip_prefix("~").map_or_else(|_| self.current.join(path), |rest| self.home.join(rest))
    }
}
