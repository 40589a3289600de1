//! A flag for each row of the settings table.

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::config::{Kind, TABLE};

pub(super) fn add_to(command: Command) -> Command {
    let command = TABLE.iter().fold(command, |command, setting| {
        let Some(flag) = setting.flag() else { return command };
        let default =
            if setting.default.is_empty() { String::new() } else { format!(" [default: {}]", setting.default) };
        let mut argument = Arg::new(setting.name)
            .long(flag)
            .global(true)
            .action(ArgAction::Append)
            .value_name(setting.value_name())
            .help(format!("{}{default}", setting.help))
            .help_heading(setting.group.title());
        if let Some(alias) = setting.alias {
            argument = argument.alias(alias.to_lowercase().replace('_', "-"));
        }
        if matches!(setting.kind, Kind::Switch) {
            argument = argument.num_args(0..=1).require_equals(true).default_missing_value("true");
        }
        command.arg(argument)
    });
    super::upstream::add_to(command)
}

/// `--headless false` as `--headless=false`. Only a word for yes or no is joined, so a subcommand can follow a switch.
pub(super) fn join_switches(arguments: impl Iterator<Item = std::ffi::OsString>) -> Vec<std::ffi::OsString> {
    let is_switch = |text: &str| {
        TABLE
            .iter()
            .any(|setting| matches!(setting.kind, Kind::Switch) && setting.flag().as_deref() == text.strip_prefix("--"))
    };
    let mut joined: Vec<std::ffi::OsString> = Vec::new();
    for argument in arguments {
        let is_answer = argument.to_str().is_some_and(|word| {
            ["true", "false", "1", "0", "yes", "no", "on", "off"].contains(&word.trim().to_lowercase().as_str())
        });
        match joined.last_mut().filter(|last| is_answer && last.to_str().is_some_and(is_switch)) {
            Some(switch) => switch.extend(["=".into(), argument]),
            None => joined.push(argument),
        }
    }
    joined
}

pub(super) fn with_given(matches: ArgMatches) -> (ArgMatches, Vec<(String, String)>) {
    let given = given(&matches);
    (matches, given)
}

fn given(matches: &ArgMatches) -> Vec<(String, String)> {
    let settings = TABLE.iter().filter(|setting| setting.flag().is_some());
    let values = settings.flat_map(|setting| {
        matches
            .get_many::<String>(setting.name)
            .into_iter()
            .flatten()
            .map(|value| (setting.name.to_owned(), value.clone()))
    });
    values.chain(super::upstream::given(matches)).collect()
}
