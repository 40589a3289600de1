//! Each of Playwright MCP's options, and what it means here.

use Meaning::{Alias, NoEffect, Own, Refused, Serve};

pub(super) struct UpstreamOption {
    pub flag: &'static str,
    /// Its places in a configuration file.
    pub keys: &'static [&'static str],
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// Porthole has a setting of this name.
    Own,
    /// A setting, the name of the flag's value if it takes one, and its help.
    Alias(&'static str, Option<&'static str>, &'static str),
    /// As `serve --http` takes it.
    Serve,
    /// It asks for what is so anyway.
    NoEffect,
    Refused(&'static str),
}

impl UpstreamOption {
    pub fn setting(&self) -> String {
        match self.meaning {
            Alias(setting, ..) => setting.to_owned(),
            _ => self.flag.to_uppercase().replace('-', "_"),
        }
    }

    /// Whether a repeat of the flag adds to it. Otherwise the last one wins.
    pub fn is_list(&self) -> bool {
        ["allowed-hosts", "allowed-origins", "blocked-origins", "caps"].contains(&self.flag)
    }

    pub fn variable(&self) -> String {
        let name = match self.flag {
            "secrets" => "secrets-file",
            "cdp-header" => "cdp-headers",
            flag => flag,
        };
        format!("PLAYWRIGHT_MCP_{}", name.to_uppercase().replace('-', "_"))
    }
}

pub(super) fn is_off(text: &str) -> bool {
    ["false", "0"].contains(&text.to_lowercase().as_str())
}

const fn option(flag: &'static str, keys: &'static [&'static str], meaning: Meaning) -> UpstreamOption {
    UpstreamOption { flag, keys, meaning }
}

const LACKING: Meaning = Refused("Porthole has nothing that stands for it");

#[rustfmt::skip]
pub(super) const OPTIONS: &[UpstreamOption] = &[
    option("headless", &["browser.launchOptions.headless"], Own),
    option("viewport-size", &["browser.contextOptions.viewport"], Own),
    option("device", &[], Own),
    option("user-data-dir", &["browser.userDataDir"], Own),
    option("storage-state", &["browser.contextOptions.storageState"], Own),
    option("ignore-https-errors", &["browser.contextOptions.ignoreHTTPSErrors"], Own),
    option("init-script", &["browser.initScript"], Own),
    option("geolocation", &["browser.contextOptions.geolocation"], Own),
    option("grant-permissions", &["browser.contextOptions.permissions"], Own),
    option("timeout-action", &["timeouts.action"], Own),
    option("timeout-navigation", &["timeouts.navigation"], Own),
    option("secrets", &["secrets"], Own),
    option("console-level", &["console.level"], Own),
    option("test-id-attribute", &["testIdAttribute"], Own),
    option("device-scale-factor", &["browser.contextOptions.deviceScaleFactor"], Own),
    option("mobile", &[], Alias("DEVICE", None, "As --device \"Pixel 10\", or on webkit \"iPhone 17\"")),
    option("vision", &[], Alias("PLAYWRIGHT_MCP_CAPS", None, "As --caps vision")),
    option("browser", &["browser.launchOptions.channel", "browser.browserName"], Alias("LANE", Some("NAME"), "As --lane: chromium, chrome, msedge, firefox or webkit; or a channel, such as chrome-beta")),
    option("extension", &["extension"], Own),
    option("executable-path", &["browser.launchOptions.executablePath"], Alias("CHROMIUM_PATH", Some("FILE"), "As --chromium-path, or with --browser firefox as --firefox-path")),
    option("caps", &["capabilities"], Alias("PLAYWRIGHT_MCP_CAPS", Some("CAP,..."), "As --playwright-mcp-caps")),
    option("output-dir", &["outputDir"], Alias("DOWNLOAD_DIR", Some("DIR"), "As --download-dir")),
    option("allowed-origins", &["network.allowedOrigins"], Alias("ALLOW_ORIGINS", Some("ORIGIN;..."), "As --allow-origins")),
    option("blocked-origins", &["network.blockedOrigins"], Alias("DENY_ORIGINS", Some("ORIGIN;..."), "As --deny-origins")),
    option("proxy-server", &["browser.launchOptions.proxy.server"], Alias("PROXY", Some("URL"), "As --proxy")),
    option("cdp-endpoint", &["browser.cdpEndpoint"], Alias("ATTACH", Some("URL"), "As --attach")),
    option("image-responses", &["imageResponses"], Alias("IMAGES", Some("allow|omit"), "As --images inline or --images file")),
    option("no-webmcp", &["webmcp"], Alias("PLAYWRIGHT_MCP_WEBMCP", None, "As --playwright-mcp-webmcp false")),
    option("port", &["server.port"], Serve),
    option("host", &["server.host"], Serve),
    option("allowed-hosts", &["server.allowedHosts"], Serve),
    option("isolated", &["browser.isolated"], NoEffect),
    option("sandbox", &["browser.launchOptions.chromiumSandbox"], NoEffect),
    option("user-agent", &["browser.contextOptions.userAgent"], Refused("it would disguise the browser. --device emulates a phone or a tablet")),
    option("no-sandbox", &[], Refused("a page could then reach your files. Leave it out: the sandbox is off only for root")),
    option("allow-unrestricted-file-access", &["allowUnrestrictedFileAccess"], Refused("a page could talk the agent into uploading any file. Name folders with --allowed-roots")),
    option("shared-browser-context", &["sharedBrowserContext"], Refused("clients would see each other's pages. With --profile they share sign-ins only")),
    option("init-page", &["browser.initPage"], Refused("its code would run with the server's rights, past every gate. --init-script runs in the page")),
    option("endpoint", &["browser.remoteEndpoint"], Refused("these tools reach a remote browser only over CDP, with --connect")),
    option("proxy-bypass", &["browser.launchOptions.proxy.bypass"], Refused("set NO_PROXY")),
    option("idle-timeout", &["timeouts.idle"], Refused("--idle-close-s sets it, in seconds")),
    option("save-session", &["saveSession"], Refused("the audit trail is always kept, and `porthole audit` prints it")),
    option("block-service-workers", &["browser.contextOptions.serviceWorkers"], LACKING),
    option("cdp-header", &["browser.cdpHeaders"], LACKING),
    option("cdp-timeout", &["browser.cdpTimeout"], LACKING),
    option("codegen", &["codegen"], LACKING),
    option("file-paths", &["filePaths"], LACKING),
    option("output-max-size", &["outputMaxSize"], LACKING),
    option("profile-dir-name", &[], LACKING),
    option("snapshot-boxes", &["snapshot.boxes"], LACKING),
    option("snapshot-mode", &["snapshot.mode"], LACKING),
    option("timeout-settle", &["timeouts.settle"], LACKING),
];
