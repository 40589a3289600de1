//! The validated settings. They are fixed at launch; no tool argument can loosen one.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::Duration,
};

use secrecy::SecretString;
use url::Url;

use super::origin::ExactOrigin;
use super::{
    Choice, ConsoleLevel, DevServer, Directories, Egress, Images, Lane, NamedSecret, OriginPattern, Pack, Preauth,
    Scope, Surface, Upstream, UserTabs,
    raw::{Raw, parse_switch, split_list},
    secrets,
};
use crate::error::{Error, Result};

/// One field for each row of the table, named after it.
#[derive(Debug, Clone)]
pub struct Settings {
    pub(crate) allow_acting: bool,
    pub(crate) packs: BTreeSet<Pack>,
    pub(crate) surface: Surface,
    pub(crate) budget_tokens: usize,
    pub(crate) images: Images,
    pub(crate) playwright_mcp_caps: Vec<String>,
    pub(crate) playwright_mcp_webmcp: bool,

    /// `CONSENT`, or strict when `locked`.
    pub(crate) scope: Scope,
    /// Whether `porthole lock` is in force.
    pub(crate) locked: bool,
    pub(crate) preauth: Vec<Preauth>,
    pub(crate) sensitive_origins: Vec<OriginPattern>,
    pub(crate) test_origins: Vec<Url>,
    pub(crate) fence_forwarded: bool,
    pub(crate) structured_results: bool,
    pub(crate) remember: bool,
    pub(crate) confirm_tokens: bool,
    pub(crate) control_page: bool,
    pub(crate) user_tabs: UserTabs,

    pub(crate) credential_injection: bool,
    pub(crate) secrets: Vec<NamedSecret>,
    /// The names in `SECRETS`, as they are written there.
    pub(crate) secret_spellings: Vec<String>,

    pub(crate) allow_origins: Vec<OriginPattern>,
    pub(crate) deny_origins: Vec<OriginPattern>,
    pub(crate) frame_origins: Vec<OriginPattern>,
    pub(crate) dev_server: DevServer,
    pub(crate) egress: Egress,
    pub(crate) proxy: Upstream,
    /// Never empty, and holds `download_dir` or a folder above it.
    pub(crate) allowed_roots: Vec<PathBuf>,
    pub(crate) download_dir: PathBuf,
    pub(crate) state_dir: PathBuf,
    pub(crate) cache_dir: PathBuf,
    pub(crate) lock_file: PathBuf,
    /// The same, where a server finds it whose client passed no `XDG_STATE_HOME` on.
    pub(crate) fixed_lock_file: PathBuf,

    pub(crate) limits: Limits,

    pub(crate) lane: Lane,
    pub(crate) headless: bool,
    pub(crate) viewport_size: Option<(u32, u32)>,
    pub(crate) device: Option<String>,
    pub(crate) device_scale_factor: Option<f64>,
    pub(crate) test_id_attributes: Vec<String>,
    pub(crate) console_level: ConsoleLevel,
    pub(crate) timeout_action: Duration,
    pub(crate) timeout_navigation: Option<Duration>,
    pub(crate) profile: Option<String>,
    /// `USER_DATA_DIR`, or else `state_dir`.
    pub(crate) profile_home: PathBuf,
    pub(crate) storage_state: Option<PathBuf>,
    pub(crate) chromium_path: Option<PathBuf>,
    pub(crate) firefox_path: Option<PathBuf>,
    pub(crate) attach: Option<Url>,
    pub(crate) extension: bool,
    pub(crate) connect: Option<Url>,
    pub(crate) cdp: Cdp,
    pub(crate) cdp_per_client: bool,
    pub(crate) auto_install: bool,
    pub(crate) driver_dir: Option<PathBuf>,
    /// An http, https or file URL.
    pub(crate) driver_url: Option<Url>,
    pub(crate) update_check: bool,

    pub(crate) http_token: Option<SecretString>,
    /// Worth a line on stderr, but no reason to stop.
    pub warnings: Vec<String>,
}

/// The Budgets group.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub max_actions: u32,
    pub max_navigations: u32,
    pub max_new_origins: u32,
    pub max_downloads: u32,
    pub max_session: Duration,
    pub loop_repeats: usize,
    pub loop_window: usize,
    pub idle_close: Option<Duration>,
    pub max_sessions: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cdp {
    Off,
    /// Port 0 is any free port.
    On {
        port: u16,
    },
}

impl Settings {
    /// Reads the process's variables, the user's folders and the lock file.
    pub fn from_process(flags: &[(String, String)]) -> Result<Self> {
        let settings = Self::load(flags, &super::raw::process_variables(), &Directories::of_user())?;
        let scripts = settings.dev_server.init_scripts.iter().map(|file| ("INIT_SCRIPT", file));
        let mut files = settings.storage_state.iter().map(|file| ("STORAGE_STATE", file)).chain(scripts);
        if let Some((name, file)) = files.find(|(_, file)| !file.is_file()) {
            return Err(Error::bad_params(format!("{name}: there is no file {}", file.display())));
        }
        Ok(if settings.lock_in_force().is_some() { settings.lock() } else { settings })
    }

    pub(crate) fn lock_files(&self) -> [&PathBuf; 2] {
        [&self.lock_file, &self.fixed_lock_file]
    }

    pub(crate) fn lock_in_force(&self) -> Option<&PathBuf> {
        self.lock_files().into_iter().find(|file| file.symlink_metadata().is_ok())
    }

    /// Reads no file but `SECRETS`. A flag is named as in the table or as on the command line; an empty value is the same as none.
    pub(crate) fn load(
        flags: &[(String, String)],
        env: &[(String, String)],
        directories: &Directories,
    ) -> Result<Self> {
        let env = env.iter().filter(|(_, value)| !value.trim().is_empty()).cloned().collect();
        Raw::gather(flags, &env).and_then(|raw| Self::validate(raw, &env, directories)).map_err(Error::bad_params)
    }

    /// Settings from variables named without their prefix, and the user's folders. For embedding and for tests.
    pub fn from_pairs(pairs: &[(&str, &str)]) -> Result<Self> {
        let env: Vec<_> = pairs.iter().map(|(name, value)| (format!("PORTHOLE_{name}"), (*value).to_owned())).collect();
        Self::load(&[], &env, &Directories::of_user())
    }

    /// What `porthole lock` does to a start: strict, and nothing passes without a person.
    pub fn lock(self) -> Self {
        Self { scope: Scope::Strict, locked: true, preauth: Vec::new(), confirm_tokens: false, cdp: Cdp::Off, ..self }
    }

    /// Whether frames at this address are entered.
    pub(crate) fn enters_frame(&self, url: &Url) -> bool {
        self.frame_origins.iter().any(|origin| origin.matches(url))
    }

    fn validate(mut raw: Raw, env: &BTreeMap<String, String>, directories: &Directories) -> Result<Self, String> {
        let secrets = secrets::load(&mut raw, directories)?;
        let path = |name| raw.text(name).map(|text| directories.absolute(text));
        let restricting =
            |name| raw.list(name).map(|list| list.into_iter().map(OriginPattern::with_subdomains).collect());
        let (allowed_roots, download_dir) = roots(&raw, directories);
        let surface = raw.choice("SURFACE")?;
        let (attach, connect) = (raw.parse("ATTACH", endpoint)?, raw.parse("CONNECT", endpoint)?);
        let extension = raw.switch("EXTENSION");
        let state_dir = path("STATE_DIR").unwrap_or_else(|| directories.state.clone());
        let profile = raw.text("PROFILE").or(raw.is_given("USER_DATA_DIR").then_some("default"));
        let milliseconds = |name| Duration::from_millis(raw.number(name).min(600_000).into());
        let mut warnings = raw.warnings.clone();
        if path("USER_DATA_DIR")
            .is_some_and(|folder| ["Local State", "prefs.js"].iter().any(|file| folder.join(file).exists()))
        {
            warnings.push("USER_DATA_DIR holds a browser's own profile, which is neither read nor changed. Sign in once more, with `porthole login`".into());
        }
        let settings = Self {
            allow_acting: raw.switch("ALLOW_ACTING"),
            packs: packs(&raw, surface)?,
            surface,
            budget_tokens: raw.number("BUDGET_TOKENS") as usize,
            images: raw.choice("IMAGES")?,
            playwright_mcp_caps: raw.parse("PLAYWRIGHT_MCP_CAPS", |caps| split_list(caps).map(capability).collect())?,
            playwright_mcp_webmcp: raw.switch("PLAYWRIGHT_MCP_WEBMCP"),
            scope: raw.choice("CONSENT")?,
            locked: false,
            preauth: raw.list("PREAUTH")?,
            sensitive_origins: restricting("SENSITIVE_ORIGINS")?,
            test_origins: raw.list("TEST_ORIGINS")?.into_iter().map(|ExactOrigin(url)| url).collect(),
            fence_forwarded: raw.switch("FENCE_FORWARDED"),
            structured_results: raw.switch("STRUCTURED_RESULTS"),
            remember: raw.switch("REMEMBER"),
            confirm_tokens: raw.switch("CONFIRM_TOKENS"),
            control_page: raw.switch("CONTROL_PAGE") || extension && !raw.is_given("CONTROL_PAGE"),
            user_tabs: raw.choice("USER_TABS")?,
            credential_injection: raw.switch("CREDENTIAL_INJECTION")
                || raw.is_given("SECRETS") && !raw.is_given("CREDENTIAL_INJECTION"),
            dev_server: DevServer::load(&raw, &secrets, directories)?,
            secrets,
            secret_spellings: raw.secret_spellings.clone(),
            frame_origins: raw.list("FRAME_ORIGINS")?,
            allow_origins: raw.list("ALLOW_ORIGINS")?,
            deny_origins: restricting("DENY_ORIGINS")?,
            egress: raw.choice("EGRESS")?,
            proxy: raw.parse("PROXY", |_| Upstream::load(raw.text("PROXY"), env))?,
            allowed_roots,
            download_dir,
            profile_home: path("USER_DATA_DIR").unwrap_or_else(|| state_dir.clone()),
            state_dir,
            cache_dir: directories.cache.clone(),
            lock_file: directories.lock_file(),
            fixed_lock_file: directories.fixed_lock_file(),
            limits: limits(&raw),
            lane: match (raw.is_given("LANE"), attach.is_some() || extension, &connect) {
                (false, true, _) => Lane::Attach,
                (false, false, Some(_)) => Lane::Remote,
                _ => raw.choice("LANE")?,
            },
            headless: raw.switch("HEADLESS"),
            viewport_size: raw.parse("VIEWPORT_SIZE", viewport_size)?,
            device: raw.text("DEVICE").map(str::to_owned),
            device_scale_factor: raw.parse("DEVICE_SCALE_FACTOR", scale_factor)?,
            test_id_attributes: raw.parse("TEST_ID_ATTRIBUTE", |names| split_list(names).map(attribute).collect())?,
            console_level: raw.choice("CONSOLE_LEVEL")?,
            timeout_action: milliseconds("TIMEOUT_ACTION"),
            timeout_navigation: Some(milliseconds("TIMEOUT_NAVIGATION")).filter(|limit| !limit.is_zero()),
            profile: raw.parse("PROFILE", |_| profile.map(profile_name).transpose())?,
            storage_state: path("STORAGE_STATE"),
            chromium_path: path("CHROMIUM_PATH"),
            firefox_path: path("FIREFOX_PATH"),
            attach,
            extension,
            connect,
            cdp: raw.parse("CDP", cdp)?,
            cdp_per_client: raw.switch("CDP_PER_CLIENT"),
            auto_install: raw.switch("AUTO_INSTALL"),
            driver_dir: path("DRIVER_DIR"),
            driver_url: raw.parse("DRIVER_URL", |text| url_or_file(text, directories))?,
            update_check: raw.switch("UPDATE_CHECK"),
            http_token: raw.text("HTTP_TOKEN").map(SecretString::from),
            warnings,
        };
        settings.contradiction().map_or(Ok(settings), |problem| Err(problem.to_owned()))
    }

    fn contradiction(&self) -> Option<&'static str> {
        let DevServer { ignore_https_errors, http_auth, permissions, init_scripts, .. } = &self.dev_server;
        let changes_profile = self.profile.is_some()
            || self.storage_state.is_some()
            || self.device_scale_factor.is_some()
            || !(http_auth.is_empty() && permissions.is_empty() && init_scripts.is_empty());
        let checks = [
            (
                self.lane == Lane::Attach && changes_profile,
                "PROFILE, STORAGE_STATE, DEVICE_SCALE_FACTOR, HTTP_AUTH, GEOLOCATION, GRANT_PERMISSIONS and INIT_SCRIPT cannot be set in your own browser",
            ),
            (
                matches!(self.lane, Lane::Attach | Lane::Remote) && !ignore_https_errors.is_empty(),
                "IGNORE_HTTPS_ERRORS needs a browser that Porthole launches",
            ),
            (
                self.extension && self.attach.is_some(),
                "EXTENSION and ATTACH are two ways into your browser: choose one",
            ),
            (self.lane == Lane::Remote && self.connect.is_none(), "LANE=remote needs CONNECT, the server's address"),
            (
                self.cdp != Cdp::Off && !self.allow_acting,
                "CDP gives full control of the browser, so it needs ALLOW_ACTING",
            ),
            (
                self.cdp_per_client && matches!(self.cdp, Cdp::On { port: 1.. }),
                "CDP_PER_CLIENT gives each client a port of its own, so CDP takes on, not a port",
            ),
            (self.limits.loop_window < self.limits.loop_repeats, "LOOP_WINDOW must be at least LOOP_REPEATS"),
        ];
        checks.into_iter().find_map(|(fails, problem)| fails.then_some(problem))
    }
}

/// It names a folder, on systems that ignore case too.
pub(crate) fn profile_name(text: &str) -> Result<String, String> {
    let name = text.trim().to_lowercase();
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.ends_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.@ ".contains(c));
    match is_plain && name.len() <= 64 {
        true => Ok(name),
        false => {
            Err(format!("{text:?} is not a profile's name: up to 64 letters and digits, with - _ . @ between them"))
        }
    }
}

fn packs(raw: &Raw, surface: Surface) -> Result<BTreeSet<Pack>, String> {
    let every = || Pack::all().filter(|pack| !pack.only_by_name());
    let mut packs = raw.parse("PACKS", |text| {
        let mut packs = BTreeSet::from([Pack::Lite]);
        for word in split_list(text) {
            if word.eq_ignore_ascii_case("all") || word.eq_ignore_ascii_case("full") {
                packs.extend(every());
            } else {
                packs.insert(Pack::parse(word)?);
            }
        }
        Ok(packs)
    })?;
    if raw.switch("ALL_PACKS") {
        packs.extend(every());
    }
    for pack in Pack::all().filter(|pack| *pack != Pack::Lite) {
        let name = format!("PACK_{}", pack.name().to_ascii_uppercase());
        if raw.switch(&name) {
            packs.insert(pack);
        } else if raw.is_given(&name) {
            packs.remove(&pack);
        }
    }
    if surface == Surface::Playwright {
        packs.retain(|pack| *pack == Pack::Webmcp);
        packs.insert(Pack::Playwright);
    }
    Ok(packs)
}

fn roots(raw: &Raw, directories: &Directories) -> (Vec<PathBuf>, PathBuf) {
    // Folder names hold spaces, so only commas and the system's own list separator divide them.
    let parts = raw.text("ALLOWED_ROOTS").unwrap_or_default().split([',', if cfg!(windows) { ';' } else { ':' }]);
    let mut roots: Vec<_> =
        parts.map(str::trim).filter(|part| !part.is_empty()).map(|part| directories.absolute(part)).collect();
    let named = raw.text("DOWNLOAD_DIR").map(|text| directories.absolute(text));
    let downloads = named.or_else(|| roots.first().cloned()).unwrap_or_else(|| directories.downloads.clone());
    if !roots.iter().any(|root| downloads.starts_with(root)) {
        roots.push(downloads.clone());
    }
    (roots, downloads)
}

fn limits(raw: &Raw) -> Limits {
    let seconds = |name| Duration::from_secs(raw.number(name).into());
    Limits {
        max_actions: raw.number("MAX_ACTIONS"),
        max_navigations: raw.number("MAX_NAVIGATIONS"),
        max_new_origins: raw.number("MAX_NEW_ORIGINS"),
        max_downloads: raw.number("MAX_DOWNLOADS"),
        max_session: seconds("MAX_SESSION_S"),
        loop_repeats: raw.number("LOOP_REPEATS") as usize,
        loop_window: raw.number("LOOP_WINDOW") as usize,
        idle_close: Some(seconds("IDLE_CLOSE_S")).filter(|idle| !idle.is_zero()),
        max_sessions: raw.number("MAX_SESSIONS") as usize,
    }
}

/// The message leaves the text out: a remote browser's address often holds a key.
fn endpoint(text: &str) -> Result<Option<Url>, String> {
    let full = match text {
        "" => return Ok(None),
        port if port.parse::<u16>().is_ok() => format!("http://127.0.0.1:{port}"),
        address if address.contains("://") => address.to_owned(),
        address if address.contains(':') => format!("http://{address}"),
        _ => String::new(),
    };
    let url = Url::parse(&full).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"));
    url.map(Some).ok_or_else(|| "it is not a port, or an http, https, ws or wss address".to_owned())
}

fn viewport_size(text: &str) -> Result<Option<(u32, u32)>, String> {
    match text.split(['x', 'X', ',']).map(|side| side.trim().parse()).collect::<Vec<_>>()[..] {
        _ if text.is_empty() => Ok(None),
        [Ok(width @ 100..=8192), Ok(height @ 100..=8192)] => Ok(Some((width, height))),
        _ => Err(format!("{text:?} is not WIDTHxHEIGHT, each from 100 to 8192")),
    }
}

fn scale_factor(text: &str) -> Result<Option<f64>, String> {
    match text.parse() {
        _ if text.is_empty() => Ok(None),
        Ok(factor @ 0.25..=5.0) => Ok(Some(factor)),
        _ => Err(format!("{text:?} is not a number from 0.25 to 5")),
    }
}

fn attribute(name: &str) -> Result<String, String> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_plain { Ok(name.to_owned()) } else { Err(format!("{name:?} is not an attribute's name, such as data-qa")) }
}

fn cdp(text: &str) -> Result<Cdp, String> {
    match parse_switch(text) {
        Ok(on) => Ok(if on { Cdp::On { port: 0 } } else { Cdp::Off }),
        Err(_) => text.parse().map(|port| Cdp::On { port }).map_err(|_| format!("{text:?} is not on, off or a port")),
    }
}

fn url_or_file(text: &str, directories: &Directories) -> Result<Option<Url>, String> {
    let url = match text {
        "" => return Ok(None),
        url if url.contains("://") => {
            Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file"))
        }
        path => Url::from_file_path(directories.absolute(path)).ok(),
    };
    url.map(Some).ok_or_else(|| "it is not a file, or an http or https address".to_owned())
}

/// Playwright MCP ignores a capability that it does not know, and older ones that are always on now.
fn capability(name: &str) -> Result<String, String> {
    const CURRENT: [&str; 7] = ["config", "devtools", "network", "pdf", "storage", "testing", "vision"];
    let name = name.to_lowercase();
    let is_former = name.starts_with("core") || ["tabs", "install", "tracing", "verify"].contains(&name.as_str());
    if is_former || CURRENT.contains(&name.as_str()) {
        return Ok(name);
    }
    Err(format!("{name:?} is not one of {}", CURRENT.join(", ")))
}
