//! `read_image_text`, through the Tesseract program.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::AsyncWriteExt;

use super::picture::{self, Subject};
use crate::browser::Rect;
use crate::policy::Activity;
use crate::tools::prelude::*;

/// Recognition takes about a second for each thousand pixels of text.
const MAX_HEIGHT: f64 = 8000.0;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    target: Option<Subject>,
    location: Option<Location>,
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    rect: Option<Rect>,
    /// Tesseract codes, such as eng+deu
    language: Option<String>,
    #[schemars(extend("unlisted" = true))]
    pad_px: Option<u16>,
}

pub fn read_image_text() -> Tool {
    let spec = Spec {
        name: "read_image_text".into(),
        pack: Pack::Capture,
        effect: Effect::Reads,
        gate: Gate::Upfront(Activity::Screenshot, None),
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "OCR of text that is only pixels (images, canvas). Needs Tesseract.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let program = find_tesseract()?;
    let language = arguments.language.as_deref().map_or("eng", str::trim);
    let listed = tesseract(&program, &["--list-langs"], &[]).await?;
    let installed: Vec<&str> = listed.lines().skip(1).map(str::trim).collect();
    if !language.split('+').all(|code| installed.contains(&code)) {
        let message = format!("Tesseract lacks that `language`. It has: {}.", installed.join(", "));
        return Err(Error::bad_params(message).hint("read_image_text()"));
    }
    let picture = picture::take(
        &call,
        arguments.target,
        arguments.location.as_ref(),
        arguments.rect,
        arguments.pad_px,
        MAX_HEIGHT,
    )
    .await?;
    let mut text = String::new();
    // Page analysis finds nothing in a lone word or line, which reading it as one block does.
    for segmentation in ["3", "6"] {
        if text.trim().is_empty() {
            text =
                tesseract(&program, &["stdin", "stdout", "-l", language, "--psm", segmentation], &picture.png).await?;
        }
    }
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    Ok(Reply::new().with("lines", lines.len()).line(lines.join("\n")).footer(picture.cut_note().unwrap_or_default()))
}

fn find_tesseract() -> Result<PathBuf> {
    // Its Windows installer does not add it to PATH.
    let on_windows =
        || std::env::var_os("ProgramFiles").map(|folder| Path::new(&folder).join("Tesseract-OCR/tesseract.exe"));
    which::which("tesseract").ok().or_else(|| on_windows().filter(|path| path.is_file())).ok_or_else(|| {
        let message = "Tesseract is not installed. A person can add it: apt install tesseract-ocr, brew install tesseract, or winget install tesseract.";
        Error::new(Code::NotImplemented, message).because(Reason::TesseractMissing).hint("take_screenshot()")
    })
}

async fn tesseract(program: &Path, arguments: &[&str], input: &[u8]) -> Result<String> {
    let failed = |why: String| {
        Error::new(Code::UnsupportedContent, format!("Tesseract failed: {why}")).hint("take_screenshot()")
    };
    let mut command = crate::packages::command(program);
    // Its threads slow it down badly when the browser shares the cores.
    command
        .args(arguments)
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|why| failed(why.to_string()))?;
    if let Some(mut stdin) = child.stdin.take() {
        // If it stops reading, its status says why.
        stdin.write_all(input).await.ok();
    }
    let output = child.wait_with_output().await.map_err(|why| failed(why.to_string()))?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
