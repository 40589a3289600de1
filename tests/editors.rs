//! Real code and rich-text editors. Each test asks the editor's own model.

use crate::support::*;

const SOURCE: &str = "fn main() {\n    let a = [(\"x\", 1)];\n\tif a {\n        f(\"é<b>\", 'c');  \n    }\n}\n";
const MARKDOWN: &str = "# Title\n\nSome **bold** and a [link](https://example.com/a).\n\n- one\n- two\n";

async fn code_arrives_byte_for_byte_and_is_read_whole(entry: &str) {
    let page = Widgets::open(entry).await;
    page.fill("Source", SOURCE).await.ok().has("\\n    let a").lacks("unverified");
    page.call("type_text", json!({ "location": { "label": "Source" }, "text": "// {end" })).await.ok();
    assert_eq!(page.held().await, format!("{SOURCE}// {{end"));

    let long: String = (0..150).map(|number| format!("line {number} {{\n\t  x\n")).collect();
    page.fill("Source", long.as_str()).await.ok().lacks("unverified");
    assert_eq!(page.held().await, long);
    page.call("press_keys", json!({ "keys": "PageUp PageUp" })).await.ok();
    page.call("get_text", json!({})).await.has(long.trim_end());

    let edit = json!({ "location": { "label": "Source" }, "replace": "line 14 {", "text": "line 14.5 (" });
    page.call("type_text", edit).await.ok().lacks("unverified");
    assert_eq!(page.held().await, long.replace("line 14 {", "line 14.5 ("));
}

macro_rules! code_editors {
    ($($name:ident: $entry:literal,)*) => {$(
        #[tokio::test]
        async fn $name() {
            code_arrives_byte_for_byte_and_is_read_whole($entry).await;
        }
    )*};
}

code_editors! {
    monaco: "monaco.js",
    monaco_with_an_edit_context: "monaco.js?editContext",
    codemirror_5: "codemirror5.js",
    codemirror_6: "codemirror6.js",
    ace: "ace.js",
}

async fn text_stays_text_and_markdown_becomes_formats(entry: &str) {
    let page = Widgets::open(entry).await;
    let tags = regex::Regex::new(r#" (rel|target)="[^"]*"|<p></p>"#).unwrap();
    let held = async || {
        let html = tags.replace_all(page.held().await.as_str().unwrap(), "").into_owned();
        html.replace("<li><p>", "<li>").replace("</p></li>", "</li>").replace("&quot;", "\"").replace("&gt;", ">")
    };
    for text in [", and more", " \"quoted\" -- *x*", "\nNext"] {
        page.call("type_text", json!({ "location": { "label": "Body" }, "text": text })).await.ok();
    }
    assert_eq!(held().await, "<p>Old words, and more \"quoted\" -- *x*</p><p>Next</p>");

    let fields = json!([{ "label": "Body", "value": MARKDOWN, "format": "markdown" }]);
    page.call("fill_form", json!({ "fields": fields })).await.ok();
    let link = r#"<a href="https://example.com/a">link</a>"#;
    let list = "<ul><li>one</li><li>two</li></ul>";
    assert_eq!(held().await, format!("<h1>Title</h1><p>Some <strong>bold</strong> and a {link}.</p>{list}"));

    for (place, words, text) in
        [("replace", "Some bold and", "Some strong and"), ("after", "one", " more"), ("before", "Title", "A ")]
    {
        page.call("type_text", json!({ place: words, "text": text })).await.ok().lacks("unverified");
    }
    let list = list.replace("one", "one more");
    assert_eq!(held().await, format!("<h1>A Title</h1><p>Some <strong>strong</strong> and a {link}.</p>{list}"));

    page.fill("Body", "1. First <b>\n\n- second").await.ok();
    assert_eq!(held().await, "<p>1. First &lt;b></p><p>- second</p>");
}

#[tokio::test]
async fn quill() {
    text_stays_text_and_markdown_becomes_formats("quill.js").await;
}

#[tokio::test]
async fn prosemirror() {
    text_stays_text_and_markdown_becomes_formats("prosemirror.js").await;
}

#[tokio::test]
async fn lexical() {
    text_stays_text_and_markdown_becomes_formats("lexical.js").await;
}

#[tokio::test]
async fn bare_editable_html_in_frames_and_blocks() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    site.page("/frame", "<body contenteditable aria-label=Letter><p>Dear</p></body>");
    let page = r#"<iframe src=/frame></iframe><table><tr><th>Note<tr><td contenteditable aria-label=Cell id=cell>old</table>
        <div contenteditable aria-label=Plain id=plain><b>Kept</b></div>
        <div id=blocks><p contenteditable role=document aria-label=Block>First</p></div><script>
        plain.onpaste = (event) => { event.preventDefault(); document.execCommand('insertText', false, event.clipboardData.getData('text/plain')) };
        blocks.onpaste = (event) => {
          event.preventDefault();
          blocks.innerHTML = event.clipboardData.getData('text/html');
          for (const block of blocks.children) block.contentEditable = true;
          blocks.lastChild.focus();
        }</script>"#;
    porthole.open(&site, page).await;
    let fill = async |label: &str, value: &str| {
        porthole
            .call("fill_form", json!({ "fields": [{ "label": label, "value": value, "format": "markdown" }] }))
            .await
    };
    fill("Letter", "**Hello**\n\n- a\n- b").await.ok();
    let letter = "[...frames[0].document.querySelectorAll('b,strong,li')].map((it) => it.textContent)";
    assert_eq!(porthole.evaluate(letter).await, json!(["Hello", "a", "b"]));
    porthole.call("fill_form", json!({ "fields": { "Cell": "new" } })).await.ok();
    assert_eq!(porthole.evaluate("cell.textContent").await, "new");

    let grid = "<table><tr><th>Size<tr><td contenteditable aria-label=Grid id=td>old</table><script>let model = 'old', chosen;
        td.onclick = () => chosen = true;
        td.onkeydown = ({ key }) => { if (!chosen || key.length > 1) return;
          const editor = document.body.appendChild(document.createElement('textarea'));
          editor.onkeydown = ({ key }) => { if (key === 'Enter') { td.textContent = model = editor.value; editor.remove() } };
          editor.focus() }</script>";
    porthole.open(&site, grid).await;
    for value in ["A1", "7"] {
        porthole.call("fill_form", json!({ "fields": { "Grid": value } })).await.ok().lacks("unverified");
        assert_eq!(porthole.evaluate("model").await, value);
    }

    porthole.open(&site, page).await;
    fill("Plain", "- a\n- b").await.refused("VALIDATION_FAILED").has("format: list").has("was put back");
    assert_eq!(porthole.evaluate("plain.innerHTML").await, "<b>Kept</b>");

    porthole.call("type_text", json!({ "location": { "label": "Block" }, "text": ", too" })).await.has("First, too");
    fill("Block", "## Two\n\nblocks").await.ok().lacks("unverified");
    assert_eq!(porthole.evaluate("[...blocks.children].map((it) => it.localName)").await, json!(["h2", "p"]));

    // As TinyMCE, which takes bare paragraphs for plain text.
    let joining = "<div contenteditable aria-label=Mail id=mail></div><script>mail.onpaste = (event) => { event.preventDefault();
        const html = event.clipboardData.getData('text/html');
        if (/<(?!\\/?p>)/.test(html)) mail.innerHTML = html; else mail.innerText = event.clipboardData.getData('text/plain') }</script>";
    porthole.open(&site, joining).await;
    porthole.call("type_text", json!({ "location": { "label": "Mail" }, "text": "Hi all,\nIt is 120." })).await.ok();
    assert_eq!(porthole.evaluate("mail.innerHTML").await, "<p>Hi all,</p><p>It is 120.</p>");
}

#[tokio::test]
async fn text_goes_to_the_caret_or_to_given_words() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    site.page("/frame", "<body contenteditable aria-label='Rich text'><p>Dear</p></body>");
    let page = "<div id=doc contenteditable aria-label=Page><p>Pressure: 1.<p>Call <b>Ann</b> on 120<p>a<p>b<p>Pay 120, not 1200</div>\
        <textarea id=note aria-label=Note>😀 one two</textarea>\
        <label for=letter>Letter</label><textarea id=letter hidden></textarea><div><div><iframe src=/frame></iframe></div></div>";
    porthole.open(&site, page).await;
    let write = async |arguments: Value| porthole.call("type_text", arguments).await;
    porthole.call("press_keys", json!({ "location": { "label": "Page" }, "keys": "Control+Home End" })).await.ok();
    write(json!({ "text": "8 bar" })).await.ok();
    porthole.call("click", json!({ "location": { "text": "Call" } })).await.ok();
    porthole.call("press_keys", json!({ "keys": "End" })).await.ok();
    write(json!({ "text": "." })).await.ok();

    write(json!({ "replace": "120", "text": "125" })).await.refused("AMBIGUOUS_LOCATION").has("Pay «120»");
    write(json!({ "replace": "12", "text": "13" })).await.refused("NOT_FOUND");
    write(json!({ "replace": "Pay 120", "text": "Pay 125" })).await.ok();
    write(json!({ "replace": "Ann", "text": "Bo" })).await.ok();
    let wanted = "<p>Pressure: 1.8 bar</p><p>Call <b>Bo</b> on 120.</p><p>a</p><p>b</p><p>Pay 125, not 1200</p>";
    assert_eq!(porthole.evaluate("doc.innerHTML.replaceAll('&nbsp;', ' ')").await, wanted);

    write(json!({ "location": { "label": "Note" }, "before": "two", "text": "and " })).await.ok();
    write(json!({ "replace": "one and", "text": "" })).await.ok();
    assert_eq!(porthole.evaluate("note.value").await, "😀  two");
    write(json!({ "location": { "label": "Letter" }, "text": " Kim" })).await.ok().has("Dear Kim");
}
