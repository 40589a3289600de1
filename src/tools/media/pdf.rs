//! The PDF that a call means: the one on show, one in a frame, a download, or a saved file.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::model::text::counted;
use crate::model::{Flags, Kind, Node, NodeIx, Snapshot};
use crate::packages::{PdfText, pdfjs, read_pdf};
use crate::store::Roots;
use crate::tools::prelude::*;
use crate::tools::transfer::fetching;

const MAX_BYTES: u64 = 200 << 20;
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Pdf(PdfText);

impl Pdf {
    /// `None` if no `file` is named and the page is no PDF.
    pub async fn wanted(call: &PageCall, file: Option<&str>) -> Result<Option<Arc<Self>>> {
        let tab = call.tab();
        let offered = call.session().offered_downloads();
        let download = offered.into_iter().rfind(|download| match file {
            Some(name) => download.suggested_name == name,
            // A browser without a viewer downloads the PDF that it was sent to.
            None => download.page == tab.page.id() && tab.url().scheme() == "about" && download.is_pdf(),
        });
        let path = match (&download, file) {
            (Some(download), _) => Some(download.finished(DOWNLOAD_TIMEOUT).await?),
            (None, Some(file)) => Some(Roots::new(call.settings()).readable(file)?),
            (None, None) => None,
        };
        let source = match &path {
            Some(path) => format!("{} {:?}", path.display(), path.metadata().and_then(|it| it.modified()).ok()),
            None => match tab.latest_reading().filter(|it| it.snapshot.url == tab.page.url()) {
                Some(reading) if reading.snapshot.content_type != "application/pdf" => return Ok(None),
                _ => match call.read().await? {
                    reading if reading.snapshot.content_type == "application/pdf" => reading.snapshot.document.clone(),
                    _ => return Ok(None),
                },
            },
        };
        if let Some(kept) = tab.kept(&source) {
            return Ok(Some(kept));
        }
        let pdf = match path {
            Some(path) => Self::read(call, &path).await?,
            None => Self::fetch(call, tab.url()).await?,
        };
        Ok(Some(pdf.keep(call, source)))
    }

    /// `None` unless `part` is a frame that shows one.
    pub async fn in_frame(call: &PageCall, snapshot: &Snapshot, part: Option<NodeIx>) -> Result<Option<Arc<Self>>> {
        let frame = part.map(|ix| &snapshot[ix]).filter(|node| node.is_pdf_frame());
        let Some(url) = frame.and_then(|frame| url::Url::parse(&frame.extra().url).ok()) else { return Ok(None) };
        let source = format!("{} {url}", snapshot.document);
        match call.tab().kept(&source) {
            Some(kept) => Ok(Some(kept)),
            None => Ok(Some(Self::fetch(call, url).await?.keep(call, source))),
        }
    }

    fn keep(self, call: &PageCall, source: String) -> Arc<Self> {
        let pdf = Arc::new(self);
        *call.tab().kept.lock() = Some((source, pdf.clone()));
        pdf
    }

    async fn fetch(call: &PageCall, url: url::Url) -> Result<Self> {
        Self::read(call, fetching::fetch(call, url, false).await?.file.path()).await
    }

    async fn read(call: &PageCall, path: &Path) -> Result<Self> {
        let failed = |why: std::io::Error| crate::store::file_error("read that file", path, &why);
        let mut start = Vec::new();
        std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start)).map_err(failed)?;
        if memchr::memmem::find(&start, b"%PDF-").is_none() {
            return Err(Error::new(Code::UnsupportedContent, "That is not a PDF.").because(Reason::FileFormat));
        }
        if path.metadata().map_err(failed)?.len() > MAX_BYTES {
            let message = "The PDF is larger than 200 MiB, which is the limit.";
            return Err(Error::new(Code::UnsupportedContent, message).because(Reason::TooLarge));
        }
        let node = call.starting(call.client().host.browsers.install_driver()).await?.node;
        let library = call.starting(pdfjs(call.settings())).await?;
        let mut text = read_pdf(&node, &library, path).await?;
        for page in text.pages.iter_mut().flatten() {
            *page = call.vault().redact(page.trim()).into_owned();
        }
        Ok(Self(text))
    }

    pub fn pages(&self) -> usize {
        self.0.total
    }

    fn each_page(&self) -> impl Iterator<Item = String> {
        let page = |(page, number): (&Option<String>, usize)| {
            format!("## Page {number}\n\n{}\n\n", page.as_deref().unwrap_or(""))
        };
        self.0.pages.iter().zip(1..).map(page)
    }

    pub fn markdown(&self) -> String {
        self.each_page().collect::<String>().trim_end().to_owned()
    }

    /// For searching: a block for each page. A phrase may run over a line's end, so lines are joined.
    pub fn as_snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for page in &self.0.pages {
            snapshot.nodes.push(Node { kind: Kind::Block, ..Node::default() });
            let lines: Vec<&str> = page.as_deref().unwrap_or("").lines().collect();
            for passage in lines.split_inclusive(|line| line.ends_with(['.', '。', ':', '?', '!', '|'])) {
                snapshot.nodes.push(Node { kind: Kind::Block, depth: 1, flags: Flags::PARAGRAPH, ..Node::default() });
                snapshot.nodes.push(Node { depth: 2, name: passage.join(" ").into(), ..Node::default() });
            }
        }
        snapshot
    }

    /// The page that a node of [`Self::as_snapshot`] is on, and where that starts in [`Self::markdown`].
    pub fn place_of(&self, snapshot: &Snapshot, ix: NodeIx) -> String {
        let number = snapshot.nodes[..=ix].iter().filter(|node| node.depth == 0).count();
        let start: usize = self.each_page().take(number - 1).map(|page| page.chars().count()).sum();
        format!("page {number} (start_index={start})")
    }

    /// What its text leaves out.
    pub fn notes(&self) -> Vec<String> {
        let PdfText { pages, total } = &self.0;
        let counts = [
            (pages.iter().filter(|page| page.as_deref() == Some("")).count(), "without text (blank, or scanned)"),
            (pages.iter().filter(|page| page.is_none()).count(), "too damaged to read"),
            (total.saturating_sub(pages.len()), "at the end, past the limits of time and size"),
        ];
        counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, why)| format!("{} {why}", counted(count, "page")))
            .collect()
    }
}
