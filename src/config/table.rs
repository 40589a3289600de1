//! The table of settings. Each is declared here once; flags, variables, help and the reference derive from it.

use super::{Choice, ConsoleLevel, Egress, Images, Lane, Scope, Surface, UserTabs};

#[derive(Debug)]
pub struct Setting {
    /// In upper case, without a prefix.
    pub name: &'static str,
    pub group: Group,
    pub kind: Kind,
    /// Read like a value that the user gave. Empty means unset.
    pub default: &'static str,
    pub help: &'static str,
    pub source: Source,
    /// Another name that is read as a flag and as a variable.
    pub alias: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Surface,
    Consent,
    Secrets,
    Reach,
    Budgets,
    Browser,
    Http,
}

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    /// As a flag it may stand alone, which means true.
    Switch,
    Number {
        least: u64,
    },
    Word(fn() -> Vec<&'static str>),
    /// Separated by commas; the flag may be repeated. Holds the name of one item.
    List(&'static str),
    /// Holds the name of the value.
    Text(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    FlagOrVariable,
    /// Secret: a flag would show in the process list.
    VariableOnly,
    /// Playwright MCP's own variable, which is also read without a prefix.
    Unprefixed,
}

impl Setting {
    /// The long flag without its dashes, if it has one.
    pub fn flag(&self) -> Option<String> {
        (self.source != Source::VariableOnly).then(|| self.name.to_ascii_lowercase().replace('_', "-"))
    }

    pub fn variable(&self) -> String {
        if self.source == Source::Unprefixed { self.name.to_owned() } else { format!("PORTHOLE_{}", self.name) }
    }

    /// What stands for the value in help.
    pub fn value_name(&self) -> String {
        match self.kind {
            Kind::Switch => "BOOL".into(),
            Kind::Number { .. } => "N".into(),
            Kind::Word(words) => words().join("|"),
            Kind::List(item) => format!("{item},..."),
            Kind::Text(value) => value.into(),
        }
    }

    const fn source(mut self, source: Source) -> Self {
        self.source = source;
        self
    }

    const fn alias(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Surface => "Surface",
            Self::Consent => "Consent",
            Self::Secrets => "Secrets",
            Self::Reach => "Reach",
            Self::Budgets => "Budgets",
            Self::Browser => "Browser",
            Self::Http => "HTTP",
        }
    }

    const fn row(self, name: &'static str, kind: Kind, default: &'static str, help: &'static str) -> Setting {
        Setting { name, group: self, kind, default, help, source: Source::FlagOrVariable, alias: None }
    }
}

use Group as G;
use Kind::{List, Number, Switch, Text, Word};
const COUNT: Kind = Number { least: 0 };

#[rustfmt::skip]
pub static TABLE: &[Setting] = &[
    G::Surface.row("ALLOW_ACTING", Switch, "false", "Offer the tools that click, type and change things"),
    G::Surface.row("PACKS", List("PACK"), "", "Packs to offer besides lite, or all").alias("MODE"),
    G::Surface.row("ALL_PACKS", Switch, "false", "Offer every pack but playwright and webmcp"),
    G::Surface.row("PACK_EXTRACT", Switch, "", "Add or drop the extract pack: tables, lists, links, articles"),
    G::Surface.row("PACK_CAPTURE", Switch, "", "Add or drop the capture pack: screenshots, PDF, saved pages"),
    G::Surface.row("PACK_NETWORK", Switch, "", "Add or drop the network pack: requests, routing, HAR"),
    G::Surface.row("PACK_STORAGE", Switch, "", "Add or drop the storage pack: cookies, storage, saved logins"),
    G::Surface.row("PACK_FILES", Switch, "", "Add or drop the files pack: downloads, uploads, the clipboard"),
    G::Surface.row("PACK_DIAGNOSTICS", Switch, "", "Add or drop the diagnostics pack: console, errors, scripts"),
    G::Surface.row("PACK_WORKFLOWS", Switch, "", "Add or drop the workflows pack: saved workflows, monitors"),
    G::Surface.row("PACK_ACCESSIBILITY", Switch, "", "Add or drop the accessibility pack"),
    G::Surface.row("PACK_PLAYWRIGHT", Switch, "", "Add or drop Playwright MCP's own tools"),
    G::Surface.row("PACK_WEBMCP", Switch, "", "Add or drop the tools that the open page offers"),
    G::Surface.row("SURFACE", Word(Surface::names), "porthole", "With playwright, offer Playwright MCP's tools alone"),
    G::Surface.row("BUDGET_TOKENS", Number { least: 200 }, "5000", "Tokens that one result may cost, unless the call names a budget"),
    G::Surface.row("FENCE_FORWARDED", Switch, "false", "Give the results of Playwright MCP's tools the fence and the token budget"),
    G::Surface.row("STRUCTURED_RESULTS", Switch, "false", "Give every tool an output schema, and every result structuredContent beside its text"),
    G::Surface.row("IMAGES", Word(Images::names), "inline", "Return screenshots inline, only as saved files, or not at all"),
    G::Surface.row("PLAYWRIGHT_MCP_CAPS", List("CAP"), "", "Capabilities passed on to Playwright MCP's tools").source(Source::Unprefixed),
    G::Surface.row("PLAYWRIGHT_MCP_WEBMCP", Switch, "true", "Collect the tools that pages offer, for the webmcp pack").source(Source::Unprefixed),

    G::Consent.row("CONSENT", Word(Scope::names), "research", "What passes without asking: strict asks before every action, full also passes ordinary form submissions"),
    G::Consent.row("PREAUTH", List("CLASS@ORIGIN[:TTL]"), "", "Tier 1 classes that pass without asking on an origin, for a time such as 30m or for good"),
    G::Consent.row("SENSITIVE_ORIGINS", List("ORIGIN"), "", "Origins on which every navigation and action asks"),
    G::Consent.row("TEST_ORIGINS", List("ORIGIN"), "", "Exact origins whose data does not matter: one prompt in a session lets all pass there, and a replay needs none"),
    G::Consent.row("REMEMBER", Switch, "true", "Let a person allow a tier 1 class on an origin, or one shape of ordinary write, for 30 minutes or for good"),
    G::Consent.row("CONFIRM_TOKENS", Switch, "false", "Give a client that cannot prompt a single-use token for tier 1; guards against accidents only"),
    G::Consent.row("CONTROL_PAGE", Switch, "false", "Serve a local page for approvals, tab requests and the audit trail"),
    G::Consent.row("USER_TABS", Word(UserTabs::names), "read_only", "Whether the agent may act in a person's tabs of an attached browser"),

    G::Secrets.row("CREDENTIAL_INJECTION", Switch, "false", "Let secret_ref type a named secret on its own origin, after a prompt"),
    G::Secrets.row("SECRETS", Text("FILE"), "", "A dotenv file of secrets, each with its NAME_ORIGIN; it turns CREDENTIAL_INJECTION on"),
    G::Secrets.row("HTTP_AUTH", List("USER:NAME"), "", "Answer HTTP authentication as USER with the secret NAME, on that secret's origins only"),

    G::Reach.row("ALLOW_ORIGINS", List("ORIGIN"), "", "If set, other origins get no request unless a person allows the navigation. The agent may tell the listed ones what it has read"),
    G::Reach.row("DENY_ORIGINS", List("ORIGIN"), "", "Origins that get no request at all"),
    G::Reach.row("EGRESS", Word(Egress::names), "default", "With public, loopback and private hosts are never opened"),
    G::Reach.row("PROXY", Text("URL"), "", "An http:// or socks5:// proxy to chain to, or off; unset, HTTP_PROXY, HTTPS_PROXY and ALL_PROXY apply. NO_PROXY always does"),
    G::Reach.row("FRAME_ORIGINS", List("ORIGIN"), "", "Origins whose frames are read and acted in; other origins' frames are only listed"),
    G::Reach.row("IGNORE_HTTPS_ERRORS", List("ORIGIN"), "", "Origins whose certificate is accepted even if it is bad; without any, loopback"),
    G::Reach.row("ALLOWED_ROOTS", List("DIR"), "", "Folders that tools may read and write; unset, the download folder"),
    G::Reach.row("DOWNLOAD_DIR", Text("DIR"), "", "Where files are saved; unset, the first allowed root, or porthole in your downloads folder"),
    G::Reach.row("STATE_DIR", Text("DIR"), "", "Where the audit trail, workflows and profiles are kept; unset, the system's usual place"),

    G::Budgets.row("MAX_ACTIONS", COUNT, "300", "Actions in one session"),
    G::Budgets.row("MAX_NAVIGATIONS", COUNT, "150", "Navigations in one session"),
    G::Budgets.row("MAX_NEW_ORIGINS", COUNT, "30", "Different origins that one session navigates to"),
    G::Budgets.row("MAX_DOWNLOADS", COUNT, "40", "Downloads in one session"),
    G::Budgets.row("MAX_SESSION_S", Number { least: 1 }, "14400", "Seconds for which one session may navigate and act"),
    G::Budgets.row("LOOP_REPEATS", Number { least: 2 }, "5", "Repeats of a call that change nothing before the next is refused"),
    G::Budgets.row("LOOP_WINDOW", Number { least: 2 }, "20", "Recent calls among which repeats are counted"),
    G::Budgets.row("IDLE_CLOSE_S", COUNT, "1800", "Seconds without a call after which a session closes; 0 is never"),
    G::Budgets.row("MAX_SESSIONS", Number { least: 1 }, "32", "Sessions open at once, of all clients together"),

    G::Browser.row("LANE", Word(Lane::names), "chromium", "The browser for new sessions; a is chromium, b the recommended installed browser"),
    G::Browser.row("HEADLESS", Switch, "true", "Run launched browsers without a window"),
    G::Browser.row("VIEWPORT_SIZE", Text("WIDTHxHEIGHT"), "", "The viewport of new sessions; unset, 1280x720"),
    G::Browser.row("DEVICE", Text("NAME"), "", "The device that new sessions emulate, such as iPhone 15"),
    G::Browser.row("DEVICE_SCALE_FACTOR", Text("RATIO"), "", "The device pixels for each CSS pixel in new sessions; unset, the device's, or 1"),
    G::Browser.row("TEST_ID_ATTRIBUTE", List("NAME"), "", "The attribute that holds test ids; unset, data-testid, data-test-id or data-test"),
    G::Browser.row("CONSOLE_LEVEL", Word(ConsoleLevel::names), "info", "The least severe console message that Playwright MCP's tools log"),
    G::Browser.row("TIMEOUT_ACTION", COUNT, "5000", "Milliseconds for which Playwright MCP's tools wait for an element"),
    G::Browser.row("TIMEOUT_NAVIGATION", COUNT, "0", "Milliseconds for which a page may load; 0 is 30 s for navigate and 60 s for Playwright MCP's tools"),
    G::Browser.row("PROFILE", Text("NAME"), "", "Keep cookies, local storage and IndexedDB between runs, under this name"),
    G::Browser.row("USER_DATA_DIR", Text("DIR"), "", "Keep profiles in this folder, and use the one named default unless PROFILE names another"),
    G::Browser.row("STORAGE_STATE", Text("FILE"), "", "A saved login, or Playwright's storage state, that each session starts from"),
    G::Browser.row("GEOLOCATION", Text("LAT,LON"), "", "The position that pages are given"),
    G::Browser.row("GRANT_PERMISSIONS", List("NAME"), "", "Permissions that every page has, such as notifications or clipboard-read"),
    G::Browser.row("INIT_SCRIPT", List("FILE"), "", "Scripts that run in every document before its own"),
    G::Browser.row("CHROMIUM_PATH", Text("FILE"), "", "The Chromium or Chrome to launch"),
    G::Browser.row("FIREFOX_PATH", Text("FILE"), "", "The Firefox to launch"),
    G::Browser.row("EXTENSION", Switch, "false", "Work in the tabs that you share through Porthole's extension. It turns CONTROL_PAGE on"),
    G::Browser.row("ATTACH", Text("URL|PORT"), "", "The debugging endpoint of a running browser. LANE=attach without it looks in the usual profiles"),
    G::Browser.row("CONNECT", Text("URL"), "", "A Playwright server or CDP endpoint, for the remote lane"),
    G::Browser.row("CDP", Text("on|off|PORT"), "off", "Offer the browser over CDP on loopback. Needs acting, and bypasses the gates"),
    G::Browser.row("CDP_PER_CLIENT", Switch, "false", "Give each client a browser of its own, behind a CDP address of its own"),
    G::Browser.row("AUTO_INSTALL", Switch, "true", "Download Playwright's browser on first use"),
    G::Browser.row("DRIVER_DIR", Text("DIR"), "", "A folder that holds Playwright's driver"),
    G::Browser.row("DRIVER_URL", Text("URL|FILE"), "", "A mirror or a file to fetch the driver from"),
    G::Browser.row("UPDATE_CHECK", Switch, "true", "Let the session status look for a newer release, at most weekly"),

    G::Http.row("HTTP_TOKEN", Text("TOKEN"), "", "The bearer token of serve --http; required off loopback").source(Source::VariableOnly),
];
