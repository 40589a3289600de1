use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

/// All the text of a recording, with its bodies unpacked.
pub fn unpacked_recording(path: &Path) -> String {
    let mut file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let packed = BASE64_STANDARD.decode(file["bodies"].take().as_str().unwrap()).unwrap();
    let mut bodies = Vec::new();
    lzma_rust2::XzReader::new(&packed[..], false).read_to_end(&mut bodies).unwrap();
    format!("{file}\n{}", String::from_utf8_lossy(&bodies))
}
