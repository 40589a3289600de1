//! The files that lead to a running control page.

use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};

use crate::config::Directories;
use crate::error::{Code, Error, Result};
use crate::store::write_private;

pub(super) fn address_file(state_dir: &Path, port: u16) -> PathBuf {
    state_dir.join(format!("control-page-{port}.url"))
}

/// A page that forwards to the address, which must be in no command line. A snap's browser can read no hidden folder,
/// and has its own temporary one. The server removes the file as soon as its page is asked for.
pub(super) fn forwarding_file(port: u16) -> PathBuf {
    Directories::of_user().home.join(format!("porthole-control-{port}.html"))
}

/// Opens the control page of each running server in the person's browser, and says so.
pub(crate) fn open_all(state_dir: &Path) -> Result<Vec<String>> {
    let port_of = |entry: std::fs::DirEntry| {
        entry.file_name().to_str()?.strip_prefix("control-page-")?.strip_suffix(".url")?.parse::<u16>().ok()
    };
    let ports = std::fs::read_dir(state_dir).into_iter().flatten().flatten().filter_map(port_of);
    // A server that was killed has left its file.
    let running: Vec<u16> = ports.filter(|&port| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()).collect();
    if running.is_empty() {
        let message =
            "No server with a control page is running. An MCP server has one if it is launched with --control-page.";
        return Err(Error::new(Code::Conflict, message));
    }
    running.into_iter().map(|port| open(&address_file(state_dir, port), port)).collect()
}

fn open(source: &Path, port: u16) -> Result<String> {
    let by_hand = format!(
        "Its address is in {}. From another machine, first run: ssh -L {port}:127.0.0.1:{port} THIS_HOST",
        source.display()
    );
    let failed = |why: std::io::Error| {
        Error::new(Code::Conflict, format!("The control page could not be opened ({why}). {by_hand}"))
    };
    let (address, link) = (std::fs::read_to_string(source).map_err(failed)?, forwarding_file(port));
    let forward = format!("<!doctype html><meta http-equiv=\"refresh\" content=\"0; url={}\">\n", address.trim());
    write_private(&link, forward.as_bytes())?;
    open::that_detached(&link).inspect_err(|_| drop(std::fs::remove_file(&link))).map_err(failed)?;
    Ok(format!("Asked your browser to open the control page. {by_hand}"))
}
