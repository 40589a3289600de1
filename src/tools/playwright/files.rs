//! Files of forwarded calls. Upstream reads only under the allowed roots, and writes only into a private folder, from
//! which each file that a result names is redacted and moved under the roots.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};

use super::forward::Forward;
use crate::browser::StorageState;
use crate::config::GateClass;
use crate::policy::{Activity, Request, Spend};
use crate::store::{Roots, file_error, safe_file_name, write_private};
use crate::tools::prelude::*;
use crate::tools::transfer::uploads::uploadable;

/// Beside the private folder, since what is in it is published.
const STAGED_STATE: &str = "state.json";

impl<C: Borrow<Call>> Forward<C> {
    pub fn confine_paths(&mut self) -> Result<()> {
        let roots = Roots::new(self.any_call().settings());
        if self.has_files() {
            let paths: Vec<String> =
                serde_json::from_value(self.message.arguments["paths"].clone()).unwrap_or_default();
            let paths: Vec<String> = paths.iter().map(|path| self.source(path)).collect::<Result<_>>()?;
            self.message.arguments["paths"] = serde_json::json!(uploadable(self.any_call(), &paths)?);
        }
        let Some(path) = self.text("filename").filter(|path| !path.is_empty()).map(str::to_owned) else {
            return Ok(());
        };
        let is_read = ["browser_run_code_unsafe", "browser_set_storage_state"].contains(&self.message.name.as_str());
        let path = if is_read { self.source(&path)? } else { self.in_workspace(&path).unwrap_or(path) };
        let arguments = &mut self.message.arguments;
        match self.message.name.as_str() {
            // Read here, so that the code that a person is shown is the code that runs.
            "browser_run_code_unsafe" => {
                let file = roots.readable(&path)?;
                let code = std::fs::read_to_string(&file).map_err(|why| file_error("read that file", &file, &why))?;
                *arguments = serde_json::json!({ "code": code });
            }
            // The pinned driver would misread a later one's file.
            "browser_set_storage_state" => {
                let (state, _) = StorageState::read(&roots.readable(&path)?)?;
                let staged = self.upstream.client.folder().with_extension(STAGED_STATE);
                write_private(&staged, serde_json::json!(state).to_string().as_bytes())?;
                arguments["filename"] = staged.to_string_lossy().into();
            }
            _ => {
                drop(roots.create(Some(&path), "file")?);
                let name = safe_file_name(&Path::new(&path).file_name().unwrap_or_default().to_string_lossy());
                let staged = self.upstream.client.folder().join(format!("{:08x}-{name}", rand::random::<u32>()));
                arguments["filename"] = staged.to_string_lossy().into();
                self.upstream.wanted.lock().insert(staged, path);
            }
        }
        Ok(())
    }

    /// Where upstream starts a relative path: the client's first root, or else the server's own folder.
    fn workspace(&self) -> Option<PathBuf> {
        let root = self.any_call().client().root.get().cloned().flatten();
        root.or_else(|| std::env::current_dir().ok()).filter(|folder| folder.parent().is_some())
    }

    /// `None` if that leads outside ALLOWED_ROOTS, which a client's roots do not widen. The path then starts in the
    /// download folder.
    fn in_workspace(&self, path: &str) -> Option<String> {
        let whole = self.workspace()?.join(path.trim()).to_string_lossy().into_owned();
        (!path.trim().starts_with('~') && Roots::new(self.any_call().settings()).allows(&whole)).then_some(whole)
    }

    /// Of a file to read. One that was saved without a folder may be in the download folder.
    fn source(&self, path: &str) -> Result<String> {
        let roots = Roots::new(self.any_call().settings());
        match (self.in_workspace(path), roots.readable(path)) {
            (Some(whole), downloaded) if downloaded.is_err() || Path::new(&whole).exists() => Ok(whole),
            (None, Err(mut error)) if Path::new(path.trim()).is_relative() => {
                error.message.push_str(" Files of the client's own folder need a launch with it in --allowed-roots.");
                Err(error)
            }
            _ => Ok(path.to_owned()),
        }
    }

    /// As upstream prints a path: from the workspace, if it is under it.
    fn shown(&self, path: &Path) -> String {
        match self.workspace().and_then(|workspace| path.strip_prefix(workspace).ok()) {
            Some(inside) if inside.components().count() <= 1 => format!("./{}", inside.display()),
            Some(inside) => inside.display().to_string(),
            None => path.display().to_string(),
        }
    }

    /// Moves out the files that a result names, and returns the result with their new paths.
    pub async fn publish(&self, mut text: String, fields: &[String]) -> Result<String> {
        let folder = self.upstream.client.folder();
        let state = folder.with_extension(STAGED_STATE);
        if self.any_call().name() == "browser_set_storage_state" && std::fs::remove_file(&state).is_ok() {
            let given = self.any_call().arguments["filename"].as_str().unwrap_or_default();
            text = text.replace(&*state.to_string_lossy(), given);
        }
        let traces = folder.join("traces");
        let mut staged = files_under(folder);
        // One name may be the beginning of another.
        staged.sort_by_key(|file| std::cmp::Reverse(file.as_os_str().len()));
        for file in staged {
            let name = file.to_string_lossy().into_owned();
            let is_trace = file.starts_with(&traces) && self.any_call().name() == "browser_stop_tracing";
            if !is_trace && !text.contains(&name) {
                continue;
            }
            let download = format!(" to \"{name}\"");
            if !text.contains(&download) {
                let path = self.shown(&self.copy_out(&file, fields)?);
                // Code in a result quotes the path, with its backslashes doubled.
                text = text.replace(&name, &path).replace(&name.replace('\\', r"\\"), &path.replace('\\', r"\\"));
                continue;
            }
            let outcome = match self.save_download(&file).await {
                Ok(path) => format!(" to \"{}\"", self.shown(&path)),
                Err(refusal) => format!(", which was not saved. {}: {}", refusal.code, refusal.message),
            };
            std::fs::remove_file(&file).ok();
            text = text.replace(&download, &outcome);
        }
        Ok(text.replace(&*folder.to_string_lossy(), &self.shown(&self.any_call().settings().download_dir)))
    }

    fn copy_out(&self, file: &Path, fields: &[String]) -> Result<PathBuf> {
        let bytes = std::fs::read(file).map_err(|why| file_error("read a file of Playwright's", file, &why))?;
        let bytes = match String::from_utf8(bytes) {
            // A saved login is of no use without its secrets. Like every file here it is its owner's alone.
            Ok(text) if self.any_call().name() == "browser_storage_state" && !is_log(file) => text.into_bytes(),
            Ok(text) => self.mask(&text, fields).into_bytes(),
            Err(binary) => binary.into_bytes(),
        };
        if let Some(copy) = self.upstream.logs.lock().get(file) {
            return write_private(copy, &bytes).map(|()| copy.clone());
        }
        let wanted = self.upstream.wanted.lock().remove(file);
        let inside = file.strip_prefix(self.upstream.client.folder()).unwrap_or(file).to_string_lossy();
        let copy =
            Roots::new(self.any_call().settings()).save(Some(wanted.as_deref().unwrap_or(&inside)), "file", &bytes)?;
        if is_log(file) {
            self.upstream.logs.lock().insert(file.to_owned(), copy.clone());
        } else {
            std::fs::remove_file(file).ok();
        }
        Ok(copy)
    }

    async fn save_download(&self, file: &Path) -> Result<PathBuf> {
        let (call, name) = (
            &self.any_call().page().ok_or_else(|| Error::new(Code::NotFound, "Its page is not open."))?,
            file.file_name().unwrap_or_default().to_string_lossy(),
        );
        let request = Request::new(Activity::Other, &call.tab().url()).with([GateClass::DownloadToDisk]);
        call.authorise(Intent::new(request, "save a download").target(&*name)).await?;
        call.spend(Spend::Download)?;
        let content = std::fs::File::open(file).map_err(|why| file_error("read the download", file, &why))?;
        call.new_file(None, &name)?.fill(content)
    }
}

/// Upstream goes on appending to a console log.
fn is_log(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("console-"))
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.flat_map(|entry| if entry.is_dir() { files_under(&entry) } else { vec![entry] }).collect()
}
