//! `porthole install`: gets the driver and the default lane's browser now, so that the first call need not.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::browser::{Browsers, Progress};
use crate::config::{Lane, Pack, Settings};
use crate::error::Result;
use crate::packages::{AXE_VERSION, PDFJS_VERSION, VERSION, axe_source, pdfjs};

/// Succeeds once a browser has really started, be it one that stands in for a failed download.
pub async fn install(settings: Arc<Settings>, driver_only: bool) -> Result<()> {
    let browsers = Browsers::new(settings.clone());
    let outcome = async {
        let driver = with_progress_bar(&browsers, browsers.install_driver()).await?;
        println!("Playwright driver {VERSION}: {}", driver.package.display());
        if settings.packs.contains(&Pack::Accessibility) {
            axe_source(&settings).await?;
            println!("axe-core {AXE_VERSION}");
        }
        // Only PDFs need it, so the rest is of use without.
        match pdfjs(&settings).await {
            Ok(_) => println!("pdf.js {PDFJS_VERSION}"),
            Err(failure) => println!("{}", failure.message),
        }
        if driver_only || matches!(settings.lane, Lane::Attach | Lane::Remote) {
            return Ok(());
        }
        let headed = !settings.headless;
        if let Err(failure) = with_progress_bar(&browsers, browsers.download(settings.lane, headed)).await {
            println!("{failure}");
        }
        println!("Browser: {}", browsers.launch_installed(settings.lane, headed).await?);
        Ok(())
    }
    .await;
    browsers.shutdown().await;
    outcome
}

/// Shows on stderr whatever `work` has to install: a bar on a terminal, otherwise a line for each step.
pub async fn with_progress_bar<T>(browsers: &Browsers, work: impl Future<Output = T>) -> T {
    let mut progress = browsers.progress();
    let mut bar: Option<ProgressBar> = None;
    tokio::pin!(work);
    let outcome = loop {
        tokio::select! {
            outcome = &mut work => break outcome,
            Ok(()) = progress.changed() => match &*progress.borrow_and_update() {
                Some(progress) => draw(bar.get_or_insert_with(ProgressBar::new_spinner), progress),
                None => bar.take().iter().for_each(ProgressBar::finish_and_clear),
            },
        }
    };
    bar.iter().for_each(ProgressBar::finish_and_clear);
    outcome
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    if bar.is_hidden() && bar.message() != progress.step {
        eprintln!("{}", progress.step);
    }
    let template = if progress.percent.is_some() { "{spinner} {msg} {bar:30} {pos}%" } else { "{spinner} {msg}" };
    bar.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
    bar.set_length(100);
    bar.set_position(progress.percent.unwrap_or(0).into());
    bar.set_message(progress.step.clone());
    bar.enable_steady_tick(Duration::from_millis(120));
}
