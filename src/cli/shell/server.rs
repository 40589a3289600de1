//! Starting the background server: what the command does, and what the new process does.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Arc;

use crate::config::{Directories, Settings, given_to_process};
use crate::control::ControlPage;
use crate::error::{Code, Error, Result};
use crate::mcp::background::{self, Fixed, Folder};
use crate::session::Host;
use crate::store::create_private_dir;

pub(crate) const SERVER_COMMAND: &str = "background-server";
/// The verbs need these packs, and a shell has no other way to ask a person.
const DEFAULTS: [(&str, &str); 2] = [("PACKS", "extract,capture"), ("CONTROL_PAGE", "true")];
const READY: &str = "ready";

/// Of many first commands, one at a time gets past this.
pub(super) fn lock_start(folder: &Folder) -> Result<File> {
    create_private_dir(&folder.path)?;
    File::create(folder.start_lock()).and_then(|lock| lock.lock().map(|()| lock)).map_err(no_start)
}

/// Returns once the server listens.
pub(super) fn spawn(folder: &Folder, flags: &[(String, String)]) -> Result<()> {
    let mut command = Command::new(std::env::current_exe().map_err(no_start)?);
    command.arg(SERVER_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(File::create(folder.log()).map_err(no_start)?);
    #[cfg(windows)]
    detach(&mut command);
    let mut server = command.spawn().map_err(no_start)?;
    // Not as arguments, where a proxy's password would stay in the process list.
    serde_json::to_writer(server.stdin.take().expect("it is piped"), flags).ok();
    let mut line = String::new();
    BufReader::new(server.stdout.take().expect("it is piped")).read_line(&mut line).map_err(no_start)?;
    if line.trim() == READY {
        return Ok(());
    }
    server.wait().ok();
    let log = fs::read_to_string(folder.log()).unwrap_or_default();
    if log.is_empty() {
        // On a full disk it could not say why.
        fs::write(folder.log(), "The server ended without a word.\n").map_err(no_start)?;
    }
    Err(Error::new(Code::Conflict, format!("The server did not start.\n{}", log.trim_end())))
}

fn no_start(why: io::Error) -> Error {
    Error::new(Code::Conflict, format!("The server cannot be started: {why}."))
}

#[cfg(windows)]
fn detach(command: &mut Command) {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::os::windows::process::CommandExt;

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    const HANDLE_FLAG_INHERIT: u32 = 1;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    // A server that inherited our output would keep whoever reads it waiting.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it changes a flag of one of this process's handles, and fails harmlessly on an invalid one.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

/// The new process's side.
pub(crate) struct Start(Fixed);

impl Start {
    /// Takes the starting command's flags from standard input.
    pub fn receive() -> Result<(Self, Settings)> {
        // The Ctrl-C and the hang-up of the terminal that started it are not meant for the server.
        #[cfg(unix)]
        rustix::process::setsid().ok();
        let mut flags: Vec<(String, String)> =
            serde_json::from_reader(io::stdin()).map_err(|why| no_start(why.into()))?;
        let given = given_to_process(&flags)?;
        let missing = DEFAULTS.iter().filter(|(name, _)| !given.contains_key(*name));
        flags.extend(missing.map(|(name, value)| ((*name).to_owned(), (*value).to_owned())));
        // A token would let a command answer its own question.
        let settings = Settings { confirm_tokens: false, ..Settings::from_process(&flags)? };
        Ok((Self(Fixed { given: given_to_process(&flags)?, directories: Directories::of_user() }), settings))
    }

    pub async fn serve(self, host: Arc<Host>) -> Result<()> {
        let folder = Folder::in_state(&host.settings.state_dir);
        // The command's folder may be deleted, and the driver cannot start without one.
        std::env::set_current_dir(&folder.path).map_err(no_start)?;
        background::claim(&folder).await?;
        let page = if host.settings.control_page { Some(ControlPage::start(&host).await?) } else { None };
        let way_to_approve = page.as_ref().map(|page| {
            format!(
                "Waiting for a person to answer on the control page. They open it with `porthole control`, or at the \
                 address in {}, which is for them alone.",
                page.file.display()
            )
        });
        background::serve(host, folder, self.0, way_to_approve, || crate::cli::print(READY)).await
    }
}
