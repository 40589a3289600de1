//! Integration tests: a real browser, through a real MCP client.

pub mod support;

mod acting;
mod attached;
mod channels;
mod circles;
mod data_capture;
mod data_extract;
mod data_files;
mod data_network;
mod data_state;
mod dragging;
mod drawn;
mod driver;
mod editors;
mod egress;
mod egress_proxy;
mod fields;
mod gates;
mod hidden_text;
mod lanes;
mod layers;
mod pdfs;
#[cfg(unix)]
mod playwright;
mod pointer;
mod processes;
mod prompts;
mod reading;
mod resilience;
mod secrets;
mod server;
mod settling;
#[cfg(unix)]
mod shell;
mod showing;
mod snapshots;
mod twins;
mod virtual_grids;
mod walls;
mod widgets;
mod workflows;
