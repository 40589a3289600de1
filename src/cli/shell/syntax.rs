//! The shell's subcommands as clap sees them. A verb's flags, help and completions come from its tool's schema.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, Args, Command};
use serde_json::{Value, json};

use super::skill;
use super::verbs::{ARGUMENT, Shape, VERBS, Verb};
use crate::pipeline::Tool;
use crate::tools::declarations;

pub(super) const SESSION: &str = "session-name";
pub(super) const JSON: &str = "json-output";

const OTHERS: [(&str, &str); 8] = [
    ("call", "Call any tool, with JSON or key=value arguments"),
    ("tools", "List the tools, or one tool's arguments"),
    ("start", "Start the background server with these settings; any command that needs it does too"),
    ("sessions", "List the background server's sessions and their tabs"),
    ("stop", "End the background server and all its sessions, or with --session only that one"),
    ("control", "Open the control page in your own browser, to watch, take over and approve"),
    ("connect", "Serve MCP on standard input and output from a session of the background server"),
    ("skill", "Print or install the skill file, which teaches an agent these commands"),
];

pub fn is_command(word: &str) -> bool {
    Verb::named(word).is_some() || OTHERS.iter().any(|(name, _)| *name == word)
}

/// Adds every shell command to a command that has the settings' flags, or `only` that one.
pub(crate) fn add_to(root: Command, only: Option<&str>) -> Command {
    let tools = declarations();
    let is_wanted = |name: &str| only.is_none_or(|only| only == name);
    let verbs = VERBS.iter().filter(|verb| is_wanted(verb.name)).map(|verb| {
        of_verb(verb, tools.iter().find(|tool| tool.spec.name == verb.tool).expect("a verb names a declared tool"))
    });
    let others = OTHERS.iter().filter(|(name, _)| is_wanted(name)).map(|(name, about)| other(name, about, &tools));
    let commands: Vec<_> = verbs.chain(others).map(|command| with_settings(command.args(common()), &root)).collect();
    root.args(common().map(|argument| argument.hide(true))).subcommands(commands)
}

fn common() -> [Arg; 2] {
    let session = "Whose tabs, cookies and refs to use [default: PORTHOLE_SESSION, or default]";
    [
        Arg::new(SESSION).long("session").value_name("NAME").help(session).help_heading(None),
        switch(JSON, "Print one JSON object").long("json").help_heading(None),
    ]
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// The settings stay out of the help, and where a tool's argument has a setting's name, the argument gets the flag.
fn with_settings(command: Command, root: &Command) -> Command {
    let taken: Vec<String> = command.get_arguments().filter_map(Arg::get_long).map(str::to_owned).collect();
    let is_taken = |flag: &str| taken.iter().any(|own| own == flag);
    let is_start = command.get_name() == "start";
    command.args(root.get_arguments().filter(|setting| setting.is_global_set()).map(|setting| {
        let mut own = setting.clone().global(false).hide(!is_start);
        if setting.get_all_aliases().into_iter().flatten().any(is_taken) {
            own = own.alias(None);
        }
        match setting.get_long().filter(|flag| is_taken(flag)) {
            Some(flag) => own.long(format!("server-{flag}")),
            None => own,
        }
    }))
}

fn other(name: &'static str, about: &'static str, tools: &[Tool]) -> Command {
    let names = || Suggested(tools.iter().map(|tool| tool.spec.name.to_string()).collect());
    let tool = || Arg::new("tool").value_name("TOOL").value_parser(names()).hide_possible_values(true);
    let command = Command::new(name).about(about);
    match name {
        "call" => command
            .arg(tool().required(true).help("Its name, or a whole hint such as 'get_text(start_index=900)'"))
            .arg(Arg::new("arguments").value_name("JSON|KEY=VALUE").num_args(0..).help("- reads JSON from stdin"))
            .after_help("`porthole tools` lists the tools, and `porthole tools TOOL` the arguments of one."),
        "tools" => command.arg(tool()),
        "skill" => skill::Arguments::augment_args(command).about(about),
        _ => command,
    }
}

fn of_verb(verb: &Verb, tool: &Tool) -> Command {
    let mut properties = tool.schema["properties"].as_object().cloned().unwrap_or_default();
    if verb.shape == Shape::Close {
        properties.clear();
    } else {
        properties.insert("page".into(), json!({ "description": "A tab, such as p2. Default: the selected one" }));
    }
    let is_required = |name: &str| {
        let listed = tool.schema.get("required").and_then(Value::as_array);
        listed.is_some_and(|names| names.iter().any(|other| other == name))
    };
    let words = verb.words.iter().map(|name| {
        let argument = described(name, &properties[*name]).required(is_required(name));
        match (verb.shape, *name) {
            (Shape::Phrase, _) => argument.num_args(1..),
            (Shape::Fields, _) => argument.num_args(1..).value_name("LABEL=VALUE").help("A ref may stand for a label"),
            (Shape::Typing, "text") => argument.allow_hyphen_values(true).conflicts_with("stdin"),
            (Shape::Tabs, "url") => argument.value_name("URL|PAGE"),
            (Shape::Shot, _) => argument.value_name("FILE").help("A .png or .jpg. Default: in the download folder"),
            _ => argument,
        }
    });
    let flags = properties.iter().filter(|(name, _)| !verb.words.contains(&name.as_str())).map(|(name, property)| {
        let argument = described(name, property).long(name.replace('_', "-")).allow_negative_numbers(true);
        match property["type"].as_str() {
            Some("boolean") => argument.num_args(0..=1).require_equals(true).default_missing_value("true"),
            Some("array") => argument.action(ArgAction::Append),
            _ => argument,
        }
    });
    let own = match verb.shape {
        Shape::Typing => vec![switch("stdin", "Take the text from standard input")],
        Shape::Text => vec![switch("all", "Print all the text and nothing else, for a pipe")],
        Shape::Table => vec![
            switch("csv", "Print the whole table as CSV and nothing else, for a pipe"),
            switch("all", "The same as JSON, with an object for each row").conflicts_with("csv"),
        ],
        _ => Vec::new(),
    };
    let description = &tool.spec.description;
    let summary = verb.about.unwrap_or(description.split(". ").next().unwrap_or_default().trim_end_matches('.'));
    let command = Command::new(verb.name).about(summary.to_owned()).args(words).args(flags).args(own);
    command.after_help(format!("It calls {}: {description}", verb.tool))
}

fn described(name: &str, property: &Value) -> Arg {
    let help = match name {
        "location" => "A ref, a control's name, or JSON such as {\"css\":\"…\"}",
        _ => property["description"].as_str().unwrap_or_default(),
    };
    let choices = property["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned);
    Arg::new(format!("{ARGUMENT}{name}"))
        .value_name(name.to_uppercase())
        .help(help.to_owned())
        .value_parser(Suggested(choices.collect()))
}

/// Offers these values in help and completions, and takes any: the server judges, and more leniently.
#[derive(Clone)]
struct Suggested(Vec<String>);

impl TypedValueParser for Suggested {
    type Value = String;

    fn parse_ref(&self, command: &Command, argument: Option<&Arg>, value: &OsStr) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(PossibleValue::new)) as _)
    }
}
