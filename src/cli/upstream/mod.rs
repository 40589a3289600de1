//! Playwright MCP's flags, variables and configuration file, as the settings that mean the same.

mod config_file;
mod options;

use std::collections::BTreeMap;
use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command};

use self::options::{Meaning, OPTIONS, is_off};
use crate::config::{Pack, Settings, given_to_process};
use crate::driver::Channel;

type Flags = Vec<(String, String)>;
/// By flag.
type Values = BTreeMap<&'static str, String>;

/// Upstream takes several words after each of these.
const LISTS: [&str; 3] = ["--allowed-hosts", "--grant-permissions", "--init-script"];

pub(super) fn add_to(command: Command) -> Command {
    let argument = |flag| Arg::new(flag).long(flag).action(ArgAction::Append).help_heading("Playwright MCP's flags");
    let arguments = OPTIONS.iter().filter_map(|option| match option.meaning {
        Meaning::Alias(_, Some(value), help) => Some(argument(option.flag).global(true).value_name(value).help(help)),
        Meaning::Alias(_, None, help) => Some(argument(option.flag).global(true).action(ArgAction::SetTrue).help(help)),
        Meaning::NoEffect => Some(
            argument(option.flag).global(true).action(ArgAction::SetTrue).help("Changes nothing: it is the default"),
        ),
        Meaning::Serve => {
            Some(argument(option.flag).value_name("VALUE").help("As in `serve --http`, which --port starts"))
        }
        Meaning::Own | Meaning::Refused(_) => None,
    });
    let config = argument("config").action(ArgAction::Set).global(true).value_name("FILE");
    command.args(arguments).arg(config.help("Its configuration file, JSON or INI"))
}

pub(super) fn is_list(flag: &str) -> bool {
    OPTIONS.iter().any(|option| option.flag == flag && option.is_list())
}

/// Gives `--ignore-https-errors` a value where it stands alone, and joins the words of a list. `is_command` tells a
/// subcommand, which ends both; beside one, a list is not joined, since a word may be the subcommand's.
pub(super) fn respell(arguments: Vec<OsString>, is_command: impl Fn(&str) -> bool) -> Vec<OsString> {
    let is_plain = |word: &OsString| word.to_str().is_some_and(|word| !word.starts_with('-') && !is_command(word));
    let has_command = || arguments.iter().skip(1).any(|word| word.to_str().is_some_and(&is_command));
    let (mut respelt, mut words) = (Vec::new(), arguments.iter().cloned().peekable());
    while let Some(mut word) = words.next() {
        if word == "--ignore-https-errors" && !words.peek().is_some_and(is_plain) {
            word.push("=true");
        } else if LISTS.iter().any(|list| word == *list) && !has_command() {
            let mut separator = "=";
            while let Some(item) = words.next_if(is_plain) {
                word.extend([std::mem::replace(&mut separator, ",").into(), item]);
            }
        }
        respelt.push(word);
    }
    respelt
}

fn of_flags(matches: &ArgMatches) -> Values {
    let given = OPTIONS.iter().filter_map(|option| match option.meaning {
        Meaning::Alias(_, None, _) => matches.get_flag(option.flag).then(|| (option.flag, "true".to_owned())),
        Meaning::Alias(..) | Meaning::Serve => {
            let all: Vec<&str> = matches.get_many::<String>(option.flag)?.map(String::as_str).collect();
            Some((option.flag, if option.is_list() { all.join(",") } else { (*all.last()?).to_owned() }))
        }
        _ => None,
    });
    given.collect()
}

/// `lane` is what `--lane` says.
pub(super) fn given(matches: &ArgMatches, lane: &str) -> Result<Flags, String> {
    settings(&of_flags(matches), lane)
}

/// `lane` is the one that a stronger source has named.
fn settings(values: &Values, lane: &str) -> Result<Flags, String> {
    let browser = values.get("browser").map_or(String::new(), |name| name.trim().to_lowercase());
    let engine = if lane.is_empty() { browser.as_str() } else { lane };
    let is_firefox = engine.contains("firefox");
    let path_setting = if is_firefox { "FIREFOX_PATH" } else { "CHROMIUM_PATH" };
    // As upstream, a browser that is running wins over one to launch.
    let launches = !values.contains_key("cdp-endpoint");
    let (channel, has_path) = (Channel::named(&browser), values.contains_key("executable-path"));
    let setting = |option: &options::UpstreamOption| {
        let text = values.get(option.flag).filter(|_| matches!(option.meaning, Meaning::Own | Meaning::Alias(..)))?;
        let text = match (option.flag, text.trim().to_lowercase().as_str()) {
            ("executable-path", _) => return Some((path_setting.to_owned(), text.clone())),
            ("browser", _) if !launches => return None,
            ("browser", name) if name.starts_with("moz-firefox") => "firefox".to_owned(),
            ("browser", name) if channel.is_some() || name == "chrome-for-testing" => "chromium".to_owned(),
            ("browser", "chrome" | "msedge") if has_path => "chromium".to_owned(),
            ("browser", "msedge") => "edge".to_owned(),
            ("mobile" | "vision", text) if is_off(text) => return None,
            ("mobile", _) => if engine == "webkit" { "iPhone 17" } else { "Pixel 10" }.to_owned(),
            ("vision", _) => "vision".to_owned(),
            ("image-responses", "allow") => "inline".to_owned(),
            ("image-responses", "omit") => "file".to_owned(),
            ("no-webmcp", off) => (off != "true").to_string(),
            ("allowed-origins" | "blocked-origins", _) => text.replace(';', ","),
            _ => text.clone(),
        };
        Some((option.setting(), text))
    };
    let mut flags: Flags = OPTIONS.iter().filter_map(setting).collect();
    if let Some(channel) = channel.filter(|_| launches && !has_path && lane.is_empty()) {
        let missing =
            || format!("--browser {browser}: it is not installed where it usually is. Add --executable-path.");
        flags.push((path_setting.to_owned(), channel.find().ok_or_else(missing)?.display().to_string()));
    }
    Ok(flags)
}

/// Adds to `flags` what upstream's variables and configuration file say of settings that nothing else has set. Returns
/// the arguments of `serve`, if a port was given.
///
/// The variables count only where upstream's tools are offered, since they may be set for upstream itself.
pub(super) fn complete(matches: &ArgMatches, flags: &mut Flags) -> Result<Option<Vec<String>>, String> {
    let variable = |name: &str| std::env::var(name).ok().filter(|text| !text.trim().is_empty());
    let mut values: Values =
        OPTIONS.iter().filter_map(|option| Some((option.flag, variable(&option.variable())?))).collect();
    let mut file = variable("PLAYWRIGHT_MCP_CONFIG");
    if (file.is_some() || !values.is_empty())
        && !Settings::from_process(flags).is_ok_and(|it| it.packs.contains(&Pack::Playwright))
    {
        (values, file) = Default::default();
    }
    let mut all = matches
        .get_one::<String>("config")
        .or(file.as_ref())
        .map(|file| config_file::read(file))
        .transpose()?
        .unwrap_or_default();
    all.append(&mut values);
    for (option, text) in OPTIONS.iter().filter_map(|option| Some((option, all.get(option.flag)?))) {
        let is_off = is_off(text);
        let flag = if option.flag == "sandbox" && is_off {
            "no-sandbox"
        } else if is_off {
            ""
        } else {
            option.flag
        };
        if let Some(why) = advice(&format!("--{flag}")) {
            let places = [option.variable()].into_iter().chain(option.keys.iter().map(|key| format!("`{key}`")));
            return Err(format!("{} is not taken here: {why}.", places.collect::<Vec<_>>().join(" or ")));
        }
    }
    if !all.is_empty() {
        let set = given_to_process(flags).map_err(|error| error.message)?;
        let lane = set.get("LANE").map_or("", String::as_str);
        flags.extend(settings(&all, lane)?.into_iter().filter(|(name, _)| !set.contains_key(name)));
    }
    let mut typed = of_flags(matches);
    if matches.subcommand().is_some() && ["port", "host", "allowed-hosts"].iter().any(|flag| typed.contains_key(flag)) {
        return Err("--port, --host and --allowed-hosts go after `serve --http`, or without a subcommand.".into());
    }
    all.append(&mut typed);
    let served = OPTIONS.iter().filter(|option| matches!(option.meaning, Meaning::Serve));
    let served = served.filter_map(|option| Some(format!("--{}={}", option.flag, all.get(option.flag)?)));
    Ok(all.contains_key("port").then(|| served.collect()))
}

/// For an argument that was not understood: why, if it is one of upstream's.
pub(super) fn advice(argument: &str) -> Option<&'static str> {
    let flag = argument.split('=').next()?.strip_prefix("--")?;
    match OPTIONS.iter().find(|option| option.flag == flag)?.meaning {
        Meaning::Refused(why) => Some(why),
        _ => None,
    }
}
