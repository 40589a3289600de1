//! Playwright MCP's common flags, as the settings that mean the same.

use clap::{Arg, ArgAction, ArgMatches, Command};

/// Each flag, the name of its value if it takes one, and its help.
const FLAGS: [(&str, Option<&str>, &str); 11] = [
    ("browser", Some("NAME"), "As --lane: chromium, chrome, msedge, firefox or webkit"),
    ("executable-path", Some("FILE"), "As --chromium-path, or with --browser firefox as --firefox-path"),
    ("isolated", None, "Changes nothing: without --profile, a launched browser has a fresh one"),
    ("caps", Some("CAP,..."), "As --playwright-mcp-caps"),
    ("output-dir", Some("DIR"), "As --download-dir"),
    ("allowed-origins", Some("ORIGIN;..."), "As --allow-origins"),
    ("blocked-origins", Some("ORIGIN;..."), "As --deny-origins"),
    ("proxy-server", Some("URL"), "As --proxy"),
    ("cdp-endpoint", Some("URL"), "As --attach"),
    ("image-responses", Some("allow|omit"), "As --images inline or --images file"),
    ("no-webmcp", None, "As --playwright-mcp-webmcp false"),
];

pub(super) fn add_to(command: Command) -> Command {
    command.args(FLAGS.map(|(flag, value, help)| {
        let argument = Arg::new(flag).long(flag).global(true).help(help).help_heading("Playwright MCP's flags");
        match value {
            Some(value) => argument.value_name(value),
            None => argument.action(ArgAction::SetTrue),
        }
    }))
}

pub(super) fn given(matches: &ArgMatches) -> Vec<(String, String)> {
    let text = |flag: &str| matches.get_one::<String>(flag).cloned();
    let origins = |flag: &str| text(flag).map(|list| list.replace(';', ","));
    let (browser, path) = (text("browser").map(|name| name.to_lowercase()), text("executable-path"));
    let path_setting = if browser.as_deref() == Some("firefox") { "FIREFOX_PATH" } else { "CHROMIUM_PATH" };
    let lane = browser.map(|name| match name.as_str() {
        "chrome" | "msedge" if path.is_some() => "chromium".to_owned(),
        "msedge" => "edge".to_owned(),
        _ => name,
    });
    let settings = [
        ("LANE", lane),
        (path_setting, path),
        ("PLAYWRIGHT_MCP_CAPS", text("caps")),
        ("DOWNLOAD_DIR", text("output-dir")),
        ("ALLOW_ORIGINS", origins("allowed-origins")),
        ("DENY_ORIGINS", origins("blocked-origins")),
        ("PROXY", text("proxy-server")),
        ("ATTACH", text("cdp-endpoint")),
        ("IMAGES", text("image-responses").map(|mode| mode.replace("allow", "inline").replace("omit", "file"))),
        ("PLAYWRIGHT_MCP_WEBMCP", matches.get_flag("no-webmcp").then(|| "false".to_owned())),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

/// For an argument that was not understood: what stands in for it, if it is one of upstream's.
pub(super) fn advice(argument: &str) -> Option<&'static str> {
    Some(match argument.split('=').next()? {
        "--port" | "--host" => "`porthole serve --http` takes it",
        "--no-sandbox" => "leave it out: the sandbox is off only for root",
        "--user-data-dir" => "--profile NAME keeps sign-ins between runs, and --attach uses a browser that is running",
        "--device" => "manage_session(action=\"open\", device=NAME) sets it",
        "--secrets" => "set PORTHOLE_SECRET_<NAME>, with --credential-injection",
        _ => return None,
    })
}
