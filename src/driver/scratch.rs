//! The owner-only temporary folder of one driver, which holds its browsers' profiles and downloads. A file lock marks
//! it as in use, so the folder of a server that was killed is swept by the next start.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

const PREFIX: &str = "porthole-run-";
const LOCK: &str = "in-use.lock";
/// Chromium binds a socket 46 bytes below our folder, and a socket's path has room for about 104.
const LONGEST_PARENT: usize = 36;

pub struct Scratch {
    pub path: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn create() -> io::Result<Self> {
        Self::create_in(&parent())
    }

    fn create_in(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        // Named only once it is held, so a sweep never finds it free.
        let unnamed = folder.path().join("new.lock");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, folder.path().join(LOCK))?;
        Ok(Self { path: folder.keep(), _lock: lock })
    }

    /// Removes the folders of servers that have died. It blocks.
    pub fn sweep() {
        sweep_in(&parent());
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

fn parent() -> PathBuf {
    let usual = std::env::temp_dir();
    if cfg!(unix) && usual.as_os_str().len() > LONGEST_PARENT { "/tmp".into() } else { usual }
}

fn sweep_in(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && is_ours(&metadata))
            && let Ok(lock) = File::options().write(true).open(entry.path().join(LOCK))
            && lock.try_lock().is_ok()
        {
            remove(&entry.path());
        }
    }
}

/// The lock goes last, so a removal that is cut short is finished by a later sweep.
fn remove(folder: &Path) {
    const ATTEMPTS: usize = 20;
    for _ in 0..ATTEMPTS {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let contents: Vec<_> = entries.filter(|entry| entry.file_name() != LOCK).map(|entry| entry.path()).collect();
        if contents.is_empty() {
            fs::remove_dir_all(folder).ok();
            return;
        }
        end_browsers_in(folder);
        if contents.iter().any(|path| fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)).is_err()) {
            // A dying browser is still writing.
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    tracing::warn!("could not remove {}", folder.display());
}

#[cfg(unix)]
fn is_ours(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(metadata) == rustix::process::geteuid().as_raw()
}

/// The temporary folder is the user's own.
#[cfg(not(unix))]
fn is_ours(_: &fs::Metadata) -> bool {
    true
}

/// Kills the browsers whose profile is in this folder. Firefox, and a browser that hangs, outlive a killed driver.
#[cfg(unix)]
fn end_browsers_in(folder: &Path) {
    use rustix::process::{Pid, Signal, kill_process_group};

    let marks = ["--user-data-dir=", "-profile "].map(|flag| format!("{flag}{}/", folder.display()));
    for (pid, command_line) in processes() {
        if let Some(pid) = Pid::from_raw(pid).filter(|_| marks.iter().any(|mark| command_line.contains(mark))) {
            // The driver makes each browser the leader of a group; for its helper processes this finds no group.
            kill_process_group(pid, Signal::KILL).ok();
        }
    }
}

/// Node puts its children in a job, which ends with it.
#[cfg(not(unix))]
fn end_browsers_in(_: &Path) {}

#[cfg(target_os = "linux")]
fn processes() -> Vec<(i32, String)> {
    let describe = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        Some((pid, String::from_utf8_lossy(&fs::read(entry.path().join("cmdline")).ok()?).replace('\0', " ")))
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(describe).collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn processes() -> Vec<(i32, String)> {
    let listing = std::process::Command::new("ps").args(["-xww", "-o", "pid=,args="]).output();
    let describe = |line: &str| {
        let (pid, command_line) = line.trim_start().split_once(' ')?;
        Some((pid.parse().ok()?, command_line.to_owned()))
    };
    String::from_utf8_lossy(&listing.map(|it| it.stdout).unwrap_or_default()).lines().filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_the_folders_of_dead_servers() {
        let parent = tempfile::tempdir().unwrap();
        let live = Scratch::create_in(parent.path()).unwrap();
        let [dead, foreign] = [format!("{PREFIX}dead"), "other".to_owned()].map(|name| parent.path().join(name));
        for folder in [&dead, &foreign] {
            fs::create_dir_all(folder.join("profile")).unwrap();
            fs::write(folder.join(LOCK), "").unwrap();
        }
        sweep_in(parent.path());
        assert_eq!([&live.path, &dead, &foreign].map(|folder| folder.exists()), [true, false, true]);

        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&live.path.metadata().unwrap()) & 0o777, 0o700);
        let path = live.path.clone();
        drop(live);
        assert!(!path.exists());
    }
}
