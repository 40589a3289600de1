//! A flag for each row of the settings table.

use std::ffi::OsString;

use clap::error::ErrorKind;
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
    super::upstream::add_to(command).args_override_self(true)
}

/// `--headless false` as `--headless=false`. Only a word for yes or no is joined, so a subcommand can follow a switch.
pub(super) fn join_switches(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_switch = |text: &str| {
        TABLE
            .iter()
            .any(|setting| matches!(setting.kind, Kind::Switch) && setting.flag().as_deref() == text.strip_prefix("--"))
    };
    let mut joined: Vec<OsString> = Vec::new();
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

/// Moves the repeats of a list's flag up to its last. Those before a subcommand would be lost to one after it.
pub(super) fn gather_lists(arguments: Vec<OsString>) -> Vec<OsString> {
    let list_of = |word: &OsString| {
        let flag = word.to_str()?.strip_prefix("--")?.split('=').next()?;
        let name = flag.to_uppercase().replace('-', "_");
        let setting = TABLE.iter().find(|setting| setting.name == name || setting.alias == Some(&name));
        let own = setting.filter(|setting| matches!(setting.kind, Kind::List(_))).map(|it| it.name.to_owned());
        own.or(super::upstream::is_list(flag).then_some(name))
    };
    let (mut groups, mut words) = (Vec::<(Option<String>, Vec<OsString>)>::new(), arguments.into_iter().peekable());
    while let Some(word) = words.next_if(|word| word != "--") {
        let list = list_of(&word);
        let earlier = groups.iter().position(|(other, _)| list.is_some() && *other == list);
        let mut group = earlier.map(|at| groups.remove(at).1).unwrap_or_default();
        let value = words.next_if(|_| list.is_some() && !word.as_encoded_bytes().contains(&b'='));
        group.extend([word].into_iter().chain(value));
        groups.push((list, group));
    }
    groups.into_iter().flat_map(|(_, group)| group).chain(words).collect()
}

/// The repeats of a list's flag add up. Of any other flag, the last wins.
pub(super) fn with_given(matches: ArgMatches) -> Result<(ArgMatches, Vec<(String, String)>), clap::Error> {
    let settings = TABLE.iter().filter(|setting| setting.flag().is_some());
    let values = settings.flat_map(|setting| {
        let all = matches.get_many::<String>(setting.name).unwrap_or_default();
        let overridden = if matches!(setting.kind, Kind::List(_)) { 0 } else { all.len().saturating_sub(1) };
        all.skip(overridden).map(|value| (setting.name.to_owned(), value.clone()))
    });
    let mut given: Vec<_> = values.collect();
    let lane = given.iter().find(|(name, _)| name == "LANE").map_or(String::new(), |(_, lane)| lane.to_lowercase());
    let aliased = super::upstream::given(&matches, &lane);
    given.extend(aliased.map_err(|why| clap::Error::raw(ErrorKind::InvalidValue, why + "\n"))?);
    Ok((matches, given))
}
