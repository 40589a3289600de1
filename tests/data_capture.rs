//! The capture pack.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

fn picture(reply: &Reply) -> image::RgbImage {
    let data = reply.raw["content"][1]["data"].as_str().unwrap_or_else(|| panic!("no image in {}", reply.text));
    assert!(data.len() <= 700 * 1024);
    image::load_from_memory(&BASE64_STANDARD.decode(data).unwrap()).unwrap().into_rgb8()
}

#[tokio::test]
async fn captures_keep_to_the_limits_and_show_no_secret() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let html = "<style>*{font:32px sans-serif}</style><p>Visible words</p><input autocomplete=cc-csc value=8642>
        <p id=echo></p><div id=box style='margin-top:2000px;width:90px;height:50px;background:#00f'></div><div style=height:18000px></div>
        <script>document.cookie = 'session=' + (echo.textContent = 'Marmalade' + 'Quay47')</script>";
    porthole.open(&site, html).await;
    porthole.call("read_image_text", json!({})).await.has("Visible words").lacks("8642").has("redacted");
    porthole.call("read_image_text", json!({ "language": "xx" })).await.refused("BAD_PARAMS");
    let tall =
        picture(&porthole.call("take_screenshot", json!({ "target": "full" })).await.has("cut to").has("scaled"));
    assert_eq!(tall.height(), 1568);
    let element = picture(&porthole.call("take_screenshot", json!({ "location": { "css": "#box" } })).await);
    assert_eq!((element.width(), element.get_pixel(45, 25).0), (90, [0, 0, 255]));
    porthole.call("take_screenshot", json!({ "target": "region" })).await.refused("BAD_PARAMS");

    assert!(porthole.call("export_pdf", json!({})).await.file().starts_with(b"%PDF"));
    porthole.call("export_pdf", json!({ "scale": 9 })).await.refused("BAD_PARAMS");
    let is_chromium = Porthole::lane() == "chromium";
    for format in ["html", "mhtml"] {
        let reply = porthole.call("save_page", json!({ "format": format })).await;
        if format == "mhtml" && !is_chromium {
            reply.refused("LANE_UNSUPPORTED");
            continue;
        }
        let copy = reply.file_text().replace("=\r\n", "");
        assert!(
            copy.contains("Visible words") && !copy.contains("\"8642") && !copy.contains("MarmaladeQuay47"),
            "{copy}"
        );
    }
    porthole.call("save_page", json!({ "format": "doc" })).await.refused("BAD_PARAMS");
    let restored = "[document.querySelector('input').getAttribute('style'), document.querySelector('input').value.length, echo.textContent.length]";
    porthole.call("evaluate_script", json!({ "script": restored })).await.has("[null,4,15]");

    porthole.open(&site, "<style>p{display:none}@media(max-width:500px){#a{display:block}}@media(prefers-color-scheme:dark){#b{display:block}}</style><p id=a>Narrow<p id=b>Dark").await;
    porthole.call("emulate", json!({ "viewport": "400x600" })).await.ok();
    porthole.view().await.has("Narrow").lacks("Dark");
    let dark = porthole.call("emulate", json!({ "color_scheme": "dark" })).await;
    if is_chromium {
        porthole.view().await.has("Dark")
    } else {
        dark.refused("LANE_UNSUPPORTED")
    };
    porthole.call("emulate", json!({})).await.refused("BAD_PARAMS");
}

#[tokio::test]
async fn the_images_setting_decides_where_a_picture_goes() {
    let (site, to_file) = (Site::new().await, Porthole::with_packs(&[("IMAGES", "file")]).await);
    to_file.open(&site, "Hello").await;
    let reply = to_file.call("take_screenshot", json!({})).await;
    assert!(reply.raw["content"][1].is_null() && reply.file().starts_with(b"\x89PNG"));
    let off = Porthole::with_packs(&[("IMAGES", "off")]).await;
    off.open(&site, "Hello").await;
    off.call("take_screenshot", json!({ "path": "a.png" })).await.refused("UNSUPPORTED_CONTENT").has("images_off");
    assert!(!off.home.path().join("downloads/a.png").exists());
}
