//! Parses Playwright MCP's configuration file, which is JSON or INI.

use ini::{Ini, ParseOption};
use serde_json::{Value, json};

use super::plain_json;

/// An INI file gives the same tree as JSON would, with texts for its numbers. An error never quotes the file.
pub(crate) fn upstream_config(text: &str) -> Result<Value, String> {
    let json = plain_json(text);
    if json.trim_start().starts_with('{') {
        return serde_json::from_str(&json).map_err(|why| format!("its JSON breaks at line {}", why.line()));
    }
    // A backslash is a part of a Windows path.
    let ini = Ini::load_from_str_opt(text, ParseOption { enabled_escape: false, ..ParseOption::default() });
    let ini = ini.map_err(|why| format!("it is not a JSON object, and as INI it breaks at line {}", why.line))?;
    let mut whole = json!({});
    for (section, entries) in &ini {
        for (key, text) in entries {
            if key.contains(['\n', '\r']) {
                return Err("it is not a JSON object, and has a line that is not KEY = VALUE".into());
            }
            let names = section.into_iter().chain([key.trim_end_matches("[]")]).flat_map(|part| part.split('.'));
            let place = names.fold(&mut whole, |parent, name| {
                if !parent.is_object() {
                    *parent = json!({});
                }
                &mut parent[name.trim()]
            });
            match (key.ends_with("[]"), place) {
                (true, Value::Array(items)) => items.push(text.into()),
                (true, place) => *place = json!([text]),
                (false, place) => *place = text.into(),
            }
        }
    }
    // A file that was cut to nothing may have held a restriction.
    if whole == json!({}) { Err("it is empty".into()) } else { Ok(whole) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ini_and_commented_json_give_one_tree() {
        let tree = json!({ "outputDir": r"C:\new", "network": { "blockedOrigins": ["http://a.test:1", "b.test"] },
            "browser": { "launchOptions": { "headless": "false" } } });
        let ini = "; ours\r\noutputDir = C:\\new\r\nnetwork.blockedOrigins[] = http://a.test:1\r\n\
            network.blockedOrigins[] = \"b.test\"\r\n[browser]\r\nlaunchOptions.headless = false ; to watch\r\n";
        assert_eq!(upstream_config(ini), Ok(tree.clone()));
        assert_eq!(upstream_config(&format!("// ours\n{tree:#} /* end */")), Ok(tree));
        assert!(!upstream_config("a = 1\nhunter2\nb = 2").unwrap_err().contains("hunter2"));
        assert_eq!(upstream_config("\n"), Err("it is empty".into()));
    }
}
