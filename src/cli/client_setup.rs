//! `porthole config`: what to give each MCP client so that it starts this binary with these flags.

use serde_json::json;

use crate::config::{Kind, TABLE};

/// For clients that cut or file away a result of more than about 8 KB.
const SMALL_BUDGET: &str = "--budget-tokens=2000";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(aliases = ["vs-code", "code"])]
    Vscode,
    #[value(alias = "gemini-cli")]
    Gemini,
}

/// The set-up goes to stdout, ready to paste or pipe; where it belongs goes to stderr.
pub(super) fn print(client: Client, given: &[(String, String)]) {
    let program = std::env::current_exe().map_or("porthole".to_owned(), |path| path.display().to_string());
    let mut flags = flags_of(given);
    if matches!(client, Client::Codex | Client::Vscode) && !given.iter().any(|(name, _)| name == "BUDGET_TOKENS") {
        flags.push(SMALL_BUDGET.to_owned());
    }
    let servers = format!("{:#}", json!({ "mcpServers": { "porthole": { "command": program, "args": flags } } }));
    let (place, setup) = match client {
        Client::ClaudeCode => {
            let words: Vec<String> = [&program].into_iter().chain(&flags).map(|word| quoted(word)).collect();
            ("Run this command:", format!("claude mcp add --scope user porthole -- {}", words.join(" ")))
        }
        Client::ClaudeDesktop => {
            ("Merge this into claude_desktop_config.json (Settings, Developer, Edit Config):", servers)
        }
        Client::Cursor => ("Merge this into ~/.cursor/mcp.json:", servers),
        Client::Gemini => (
            "Merge this into ~/.gemini/settings.json. Gemini CLI shows no prompts; for approvals add --control-page:",
            servers,
        ),
        Client::Vscode => (
            "Merge this into .vscode/mcp.json:",
            format!(
                "{:#}",
                json!({ "servers": { "porthole": { "type": "stdio", "command": program, "args": flags } } })
            ),
        ),
        // A JSON string or list of strings is valid TOML.
        Client::Codex => (
            "Add this to ~/.codex/config.toml:",
            format!("[mcp_servers.porthole]\ncommand = {}\nargs = {}", json!(program), json!(flags)),
        ),
    };
    eprintln!("{place}");
    super::print(&setup);
}

pub(super) fn flags_of(given: &[(String, String)]) -> Vec<String> {
    let flag = |(name, value): &(String, String)| {
        let setting = TABLE.iter().find(|setting| setting.name == name)?;
        let stands_alone = matches!(setting.kind, Kind::Switch) && value == "true";
        Some(if stands_alone { format!("--{}", setting.flag()?) } else { format!("--{}={value}", setting.flag()?) })
    };
    given.iter().filter_map(flag).collect()
}

pub(super) fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=/.,:@".contains(c)) {
        true => word.to_owned(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
