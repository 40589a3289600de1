//! `porthole config`: what to give each MCP client so that it starts this binary with these flags.

use std::collections::BTreeSet;

use serde_json::json;

use crate::config::{Directories, Kind, TABLE, given_to_process, is_secret_variable};
use crate::error::Result;

/// For clients that cut or file away a result of more than about 8 KB.
const SMALL_BUDGET: &str = "--budget-tokens=2000";
const CODEX_APPROVAL: &str = "\
# Porthole asks before it sends anything. Without the next line Codex also asks before each click, and `codex exec` cancels it.
default_tools_approval_mode = \"approve\"";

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
pub(super) fn print(client: Client, given: &[(String, String)]) -> Result<()> {
    let program = std::env::current_exe().map_or("porthole".to_owned(), |path| path.display().to_string());
    // Some clients pass no variables on, so each setting becomes a flag. A secret is only ever named.
    let is_flag = |name: &str| given.iter().any(|(flag, _)| flag == name);
    let is_open = |(name, _): &(String, String)| is_flag(name) || !is_secret_variable(&format!("PORTHOLE_{name}"));
    let given: Vec<_> = given_to_process(given)?.into_iter().filter(is_open).collect();
    let variables = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let secrets: BTreeSet<String> = variables.filter(|name| is_secret_variable(name)).collect();
    let mut flags = flags_of(&given);
    if matches!(client, Client::Codex | Client::Vscode) && !given.iter().any(|(name, _)| name == "BUDGET_TOKENS") {
        flags.push(SMALL_BUDGET.to_owned());
    }
    let server = |reference: fn(&str) -> String| {
        let mut server = json!({ "command": program, "args": flags });
        secrets.iter().for_each(|name| server["env"][name] = reference(name).into());
        server
    };
    let servers = |reference| format!("{:#}", json!({ "mcpServers": { "porthole": server(reference) } }));
    let in_editor = |name: &str| format!("${{env:{name}}}");
    let (place, setup) = match client {
        Client::ClaudeCode => {
            let words: Vec<String> = [&program].into_iter().chain(&flags).map(|word| quoted(word)).collect();
            ("Run this command:", format!("claude mcp add --scope user porthole -- {}", words.join(" ")))
        }
        Client::ClaudeDesktop => (
            "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config):",
            servers(|_| "REPLACE WITH ITS VALUE".to_owned()),
        ),
        Client::Cursor => ("Merge this into ~/.cursor/mcp.json:", servers(in_editor)),
        Client::Gemini => (
            "Merge this into ~/.gemini/settings.json. Gemini CLI shows no prompts; for approvals add --control-page:",
            servers(|name| format!("${name}")),
        ),
        Client::Vscode => {
            let mut server = server(in_editor);
            server["type"] = "stdio".into();
            ("Merge this into .vscode/mcp.json:", format!("{:#}", json!({ "servers": { "porthole": server } })))
        }
        // A JSON string or list of strings is valid TOML.
        Client::Codex => {
            let named = if secrets.is_empty() { String::new() } else { format!("\nenv_vars = {}", json!(secrets)) };
            let table = format!("[mcp_servers.porthole]\ncommand = {}\nargs = {}{named}", json!(program), json!(flags));
            let acts = given.iter().any(|(name, value)| name == "ALLOW_ACTING" && value == "true");
            let table = if acts { format!("{table}\n{CODEX_APPROVAL}") } else { table };
            ("Add this to ~/.codex/config.toml:", table)
        }
    };
    eprintln!("{place}");
    super::print(&setup);
    Ok(())
}

/// With whole paths, since a client starts its server in another folder.
pub(super) fn flags_of(given: &[(String, String)]) -> Vec<String> {
    let directories = Directories::of_user();
    let whole = |path: &str| directories.absolute(path.trim()).display().to_string();
    let flag = |(name, value): &(String, String)| {
        let setting = TABLE.iter().find(|setting| setting.name == name)?;
        let value = match setting.kind {
            Kind::Switch if value == "true" => return Some(format!("--{}", setting.flag()?)),
            Kind::Text("DIR") => whole(value),
            Kind::Text("FILE" | "URL|FILE") if directories.absolute(value).exists() => whole(value),
            Kind::List("DIR" | "FILE") => value
                .split(',')
                .flat_map(std::env::split_paths)
                .map(|it| whole(&it.to_string_lossy()))
                .collect::<Vec<_>>()
                .join(","),
            _ => value.clone(),
        };
        Some(format!("--{}={value}", setting.flag()?))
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
