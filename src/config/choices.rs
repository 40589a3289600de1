//! Settings whose value is one of a few words.

/// An enum that is written as a word. The words are the only place where its spellings are listed.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each value with its name.
    const WORDS: &'static [(Self, &'static str)];
    /// Further spellings that are read but never shown.
    const ALIASES: &'static [(Self, &'static str)] = &[];

    fn name(self) -> &'static str {
        Self::WORDS.iter().find(|(value, _)| *value == self).map_or("", |(_, word)| word)
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::WORDS.iter().map(|(value, _)| *value)
    }

    fn names() -> Vec<&'static str> {
        Self::all().map(Self::name).collect()
    }

    /// Ignores case and surrounding space, and reads `-` as `_`.
    fn parse(text: &str) -> Result<Self, String> {
        let wanted = text.trim().replace('-', "_");
        let found = Self::WORDS.iter().chain(Self::ALIASES).find(|(_, word)| word.eq_ignore_ascii_case(&wanted));
        found
            .map(|(value, _)| *value)
            .ok_or_else(|| format!("{:?} is not one of {}", text.trim(), Self::names().join(", ")))
    }
}

/// Declares a [`Choice`] that displays and serialises as its name.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[$note])* #[serde(rename = $word)] $variant,)+ }

        impl $crate::config::Choice for $name {
            const WORDS: &'static [(Self, &'static str)] = &[$((Self::$variant, $word),)+];
            const ALIASES: &'static [(Self, &'static str)] = &[$($((Self::$variant, $alias),)*)+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::config::Choice::name(*self))
            }
        }
    };
}
pub(super) use choice;

choice! {
    /// A group of tools, chosen at launch.
    Pack {
        Lite = "lite",
        Extract = "extract",
        Capture = "capture",
        Network = "network",
        Storage = "storage",
        Files = "files",
        Diagnostics = "diagnostics",
        Workflows = "workflows",
        Accessibility = "accessibility",
        Playwright = "playwright",
        Webmcp = "webmcp",
    }
}

impl Pack {
    /// Whether "all packs" leaves this one out.
    pub fn only_by_name(self) -> bool {
        matches!(self, Self::Playwright | Self::Webmcp)
    }
}

choice! {
    /// Which browser a session runs in.
    Lane {
        Chromium = "chromium" | "a",
        Chrome = "chrome",
        Edge = "edge" | "msedge",
        Firefox = "firefox",
        Webkit = "webkit",
        /// The installed browser that status recommends.
        Installed = "b",
        Attach = "attach",
        Remote = "remote",
    }
}

choice! {
    /// How much passes without asking, from the tightest to the loosest.
    Scope {
        Strict = "strict",
        Research = "research",
        Full = "full",
    }
}

choice! {
    /// How a screenshot reaches the client.
    Images {
        Inline = "inline",
        File = "file",
        Off = "off",
    }
}

choice! {
    /// The least severe console message that Playwright MCP's tools report.
    ConsoleLevel {
        Error = "error",
        Warning = "warning",
        Info = "info",
        Debug = "debug",
    }
}

choice! {
    /// Whose tools are offered.
    Surface {
        Porthole = "porthole" | "default",
        Playwright = "playwright",
    }
}

choice! {
    /// Whether loopback and private hosts can be opened at all.
    Egress {
        Default = "default",
        Public = "public",
    }
}

choice! {
    /// What the agent may do in a person's own tabs.
    UserTabs {
        ReadOnly = "read_only" | "readonly",
        Writable = "writable",
    }
}
