//! `server.json`, the MCP registry's entry. The release workflow checks it against the registry's schema.

use serde_json::Value;

use crate::config::TABLE;

#[test]
fn the_registry_entry_names_this_release_and_its_settings() {
    let entry: Value = serde_json::from_str(include_str!("../../server.json")).unwrap();
    let package = &entry["packages"][0];
    assert_eq!([&entry["version"], &package["version"]], [env!("CARGO_PKG_VERSION"); 2]);
    assert_eq!(package["identifier"], env!("CARGO_PKG_NAME"));
    for variable in package["environmentVariables"].as_array().unwrap() {
        let setting = TABLE.iter().find(|setting| variable["name"] == setting.variable());
        assert_eq!(setting.map(|it| it.default), Some(variable["default"].as_str().unwrap_or("")), "{variable}");
    }
}
