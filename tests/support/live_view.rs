//! Using the control page's live view as a person would.

use serde_json::{Value, json};

use super::person::PersonsTab;

impl PersonsTab<'_> {
    /// Waits until a picture has about this colour at a point of its tab, whose viewport is 1,280 pixels wide.
    pub async fn until_pictured(&self, selector: &str, (x, y): (u32, u32), colour: [u8; 3]) {
        self.until(&format!(
            "(() => {{ const image = document.querySelector({selector:?});
               if (!image?.naturalWidth || !image.offsetWidth) return false;
               const canvas = new OffscreenCanvas(1, 1).getContext('2d'), scale = image.naturalWidth / 1280;
               canvas.drawImage(image, -{x} * scale, -{y} * scale);
               return {colour:?}.every((it, at) => Math.abs(it - canvas.getImageData(0, 0, 1, 1).data[at]) < 20) }})()"
        ))
        .await;
    }

    /// Waits until a mark lies over this point of its tab.
    pub async fn until_marked(&self, selector: &str, (x, y): (u32, u32)) {
        self.until(&format!(
            "(() => {{ const mark = document.querySelector({selector:?});
               if (!mark?.offsetWidth) return false;
               const scale = mark.parentNode.offsetWidth / 1280, [x, y] = [{x} * scale - mark.offsetLeft, {y} * scale - mark.offsetTop];
               return x > 0 && x < mark.offsetWidth && y > 0 && y < mark.offsetHeight && mark.offsetWidth < 400 * scale }})()"
        ))
        .await;
    }

    /// At a point of the tab that is taken over.
    pub async fn click_in_view(&self, x: u32, y: u32) {
        let place = format!(
            "(() => {{ surface.scrollIntoView({{ block: 'nearest' }}); const box = surface.getBoundingClientRect(), scale = box.width / 1280;
               return scale > 0 && [box.x + {x} * scale, box.y + {y} * scale] }})()"
        );
        self.click_at(&self.until(&place).await, 1).await;
    }

    /// `count` is the click's place in a double click.
    pub async fn click_at(&self, at: &Value, count: u32) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": count });
            self.send("Input.dispatchMouseEvent", event).await;
        }
    }

    pub async fn type_keys(&self, text: &str) {
        for key in text.chars() {
            self.send("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key, "text": key })).await;
        }
    }

    /// One that types nothing.
    pub async fn press_key(&self, key: &str) {
        self.send("Input.dispatchKeyEvent", json!({ "type": "rawKeyDown", "key": key })).await;
    }

    pub async fn paste(&self, text: &str) {
        self.value(&format!(
            "(() => {{ const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', {text:?});
               document.activeElement.dispatchEvent(new ClipboardEvent('paste', {{ clipboardData, cancelable: true }})) }})()"
        ))
        .await;
    }

    pub async fn resize(&self, width: u32, height: u32) {
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.send("Emulation.setDeviceMetricsOverride", screen).await;
    }
}
