//! What is pasted into a rich-text editor: HTML, its plain text, and the formats that it asks for.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

pub struct Markup {
    pub html: String,
    pub text: String,
    /// As the reader names them.
    pub formats: Vec<&'static str>,
}

impl Markup {
    /// A paragraph for each line.
    pub fn of_text(text: &str) -> Self {
        let paragraph = |line| [Event::Start(Tag::Paragraph), Event::Text(line), Event::End(TagEnd::Paragraph)];
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        Self { html: rendered(lines.map(Into::into).flat_map(paragraph)), text: text.to_owned(), formats: Vec::new() }
    }

    pub fn of_markdown(source: &str) -> Self {
        let events: Vec<Event> = Parser::new_ext(source, Options::ENABLE_STRIKETHROUGH).filter_map(harmless).collect();
        let (mut text, mut formats) = (String::new(), Vec::new());
        for event in &events {
            match event {
                Event::Text(words) | Event::Code(words) => text.push_str(words),
                Event::SoftBreak => text.push(' '),
                Event::Start(Tag::Heading { .. }) => formats.push("heading"),
                Event::Start(Tag::Link { .. }) => formats.push("link"),
                Event::Start(Tag::Strong) => formats.push("bold"),
                Event::Start(Tag::List(_)) => {
                    formats.push("list");
                    text.push('\n');
                }
                Event::HardBreak | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => text.push('\n'),
                _ => {}
            }
        }
        formats.sort_unstable();
        formats.dedup();
        // Editors that keep white space would make a line of each break between tags.
        let html =
            rendered(events.into_iter().map(|it| if it == Event::SoftBreak { Event::Text(" ".into()) } else { it }));
        Self { html, text: text.trim().to_owned(), formats }
    }
}

fn rendered<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut markup = String::new();
    html::push_html(&mut markup, events);
    markup.replace(">\n<", "><").replace("\n<ul>", "<ul>").replace("\n<ol", "<ol").trim_end().to_owned()
}

/// Markdown must not bring a script or a load into the page: its HTML stays text, and a picture is its description.
fn harmless(event: Event) -> Option<Event> {
    let is_safe = |address: &str| {
        url::Url::parse(address).map_or(true, |url| matches!(url.scheme(), "http" | "https" | "mailto" | "tel"))
    };
    Some(match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
        Event::Start(Tag::Link { link_type, dest_url, title, id }) if !is_safe(&dest_url) => {
            Event::Start(Tag::Link { link_type, dest_url: "#".into(), title, id })
        }
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_markdown_brings_no_script() {
        assert_eq!(Markup::of_text("a <b> & *c*\n\n- d").html, "<p>a &lt;b&gt; &amp; *c*</p><p>- d</p>");
        let markup = Markup::of_markdown("# T\n\n- **a** <img src=x onerror=y>\n- [b](JavaScript:z) ![c](http://d/e)");
        let items = r##"<li><strong>a</strong> &lt;img src=x onerror=y&gt;</li><li><a href="#">b</a> c</li>"##;
        assert_eq!(markup.html, format!("<h1>T</h1><ul>{items}</ul>"));
        assert_eq!(markup.text, "T\n\na <img src=x onerror=y>\nb c");
        assert_eq!(markup.formats, ["bold", "heading", "link", "list"]);
    }
}
