//! Integration tests: a real browser, through a real MCP client.

pub mod support;

mod acting;
mod attached;
mod channels;
mod circles;
mod control_page;
mod data_capture;
mod data_extract;
mod data_files;
mod data_network;
mod data_state;
mod dev_servers;
mod developing;
mod dragging;
mod drawn;
mod editing;
mod editors;
mod egress;
mod fields;
mod frames;
mod gates;
mod grants;
mod hidden_text;
mod isolation;
mod kitchensink;
mod lanes;
mod layers;
mod leaks;
mod ledger;
#[cfg(unix)]
mod manual;
mod moving_over;
mod pagers;
mod pdfs;
mod playwright;
mod pointer;
#[cfg(unix)]
mod processes;
mod profiles;
mod prompts;
mod public_api;
mod reading;
mod replays;
mod resilience;
mod rows;
#[cfg(unix)]
mod saved_flow;
mod scripts;
mod secrets;
mod server;
mod settling;
mod shared_tabs;
#[cfg(unix)]
mod shell;
mod showing;
mod snapshots;
mod takeover;
mod twins;
mod virtual_grids;
mod walls;
mod widgets;
mod workflows;
