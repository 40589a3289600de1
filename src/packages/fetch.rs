//! Gets a driver package's bytes: from `DRIVER_URL`, or by name through the machine's own npm or pip, which keeps the
//! user's mirror and proxy settings.

use std::io;
use std::path::Path;
use std::time::Duration;

use url::Url;

use super::child::command;
use super::pins::{Package, VERSION};
use super::progress::{Reporter, Step};
use crate::http::{explain, http_client};

/// Three times the largest wheel.
const MAX_PACKAGE_BYTES: u64 = 160 << 20;
const CLIENT_TIMEOUT: Duration = Duration::from_secs(600);
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Reads a package from a URL. A folder, or a URL that ends in a slash, holds it under its usual name.
pub async fn from_source(source: &Url, package: Package, reporter: &Reporter) -> io::Result<Vec<u8>> {
    let step = reporter.step("Fetching the Playwright driver from DRIVER_URL");
    if source.scheme() != "file" {
        let is_folder = source.path().ends_with('/');
        let url = if is_folder { source.join(&package.file_name()).map_err(io::Error::other)? } else { source.clone() };
        return download(url, &step).await;
    }
    let mut path = source.to_file_path().map_err(|()| io::Error::other("it is not a local file"))?;
    if path.is_dir() {
        path.push(package.file_name());
    }
    check_size(path.metadata()?.len())?;
    tokio::fs::read(path).await
}

async fn download(url: Url, step: &Step<'_>) -> io::Result<Vec<u8>> {
    let client = http_client().connect_timeout(STALL_TIMEOUT).read_timeout(STALL_TIMEOUT).build();
    let response = client.map_err(explain)?.get(url).send().await;
    let mut response = response.and_then(reqwest::Response::error_for_status).map_err(explain)?;
    let total = response.content_length().unwrap_or(0);
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(explain)? {
        bytes.extend_from_slice(&chunk);
        check_size(bytes.len() as u64)?;
        if let Some(percent) = (bytes.len() as u64 * 100).checked_div(total) {
            step.advance(percent.min(100) as u8);
        }
    }
    Ok(bytes)
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_PACKAGE_BYTES { Err(io::Error::other("it is larger than any driver package")) } else { Ok(()) }
}

pub async fn from_registry(package: Package, folder: &Path, reporter: &Reporter) -> io::Result<Vec<u8>> {
    let (name, client) = match package.wheel_tag {
        None => ("npm", npm_pack(&format!("playwright-core@{VERSION}"))?),
        Some(tag) => ("pip", pip_download(tag).await?),
    };
    let _step = reporter.step(format!("Fetching the Playwright driver with {name}"));
    run_client(name, client, folder, &package.file_name()).await
}

/// Runs a package client in a folder, and reads the file that it leaves there.
pub async fn run_client(
    name: &str,
    mut client: tokio::process::Command,
    folder: &Path,
    file: &str,
) -> io::Result<Vec<u8>> {
    let output = tokio::time::timeout(CLIENT_TIMEOUT, client.current_dir(folder).output()).await??;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = stderr.lines().filter(|line| line.to_lowercase().contains("error")).take(3).collect();
        return Err(io::Error::other(format!("{name} failed ({}): {}", output.status, errors.join(" "))));
    }
    tokio::fs::read(folder.join(file)).await
}

pub fn npm_pack(package: &str) -> io::Result<tokio::process::Command> {
    let mut npm = command(which::which("npm").map_err(|_| io::Error::other("npm is not on PATH"))?);
    npm.args(["pack", package, "--ignore-scripts", "--loglevel=error"]);
    Ok(npm)
}

async fn pip_download(tag: &str) -> io::Result<tokio::process::Command> {
    for name in ["python3", "python", "py", "pip3", "pip"] {
        let Ok(program) = which::which(name) else { continue };
        let module: &[&str] = if name.starts_with("pip") { &[] } else { &["-m", "pip"] };
        if command(&program).args(module).arg("--version").output().await.is_ok_and(|it| it.status.success()) {
            let mut pip = command(program);
            pip.args(module).args(["download", &format!("playwright=={VERSION}"), "--no-deps", "--only-binary=:all:"]);
            // No Python code of the wheel is run, so the machine's Python may be of any age.
            pip.args(["--python-version=3.13", "--no-input", "--disable-pip-version-check", "--dest=."]);
            pip.args(tag.split('.').map(|platform| format!("--platform={platform}")));
            return Ok(pip);
        }
    }
    Err(io::Error::other("pip is not on PATH"))
}
