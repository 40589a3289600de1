//! One table of settings, from raw strings to validated values.
//!
//! `TABLE` feeds the flags, the variables, `--help` and the reference. `Settings::load` is pure;
//! [`Settings::from_process`] adds what the process and the machine say.

mod choices;
mod dev_server;
mod directories;
mod gate_class;
mod one_time_code;
mod origin;
mod proxy;
mod raw;
mod secrets;
mod secrets_file;
mod settings;
mod table;
#[cfg(test)]
mod tests;
mod text_file;
mod upstream_file;

pub(crate) use choices::{Choice, ConsoleLevel, Egress, Images, Lane, Pack, Scope, Surface, UserTabs};
pub(crate) use dev_server::DevServer;
pub(crate) use directories::Directories;
pub(crate) use gate_class::{GateClass, Preauth, Tier};
pub(crate) use one_time_code::OneTimeCode;
pub(crate) use origin::{OriginPattern, normal_host};
pub(crate) use proxy::{ProxyServer, Upstream};
pub(crate) use raw::given_to_process;
pub(crate) use raw::is_secret_variable;
pub(crate) use secrets::NamedSecret;
pub use settings::Settings;
pub(crate) use settings::profile_name;
pub(crate) use settings::{Cdp, Limits};
#[cfg(test)]
pub(crate) use table::Group;
pub(crate) use table::{Kind, Setting, Source, TABLE};
pub(crate) use text_file::{plain_json, text_of_file};
pub(crate) use upstream_file::upstream_config;
