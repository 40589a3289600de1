//! The versions and checksums of the packages that Porthole runs. `scripts/release.py` reads them here.

/// Later drivers (1.65, 1.66) send a command that stock Firefox rejects.
pub const VERSION: &str = "1.64.1";
/// What the driver inside the wheels of that version calls itself.
pub const WHEEL_DRIVER_VERSION: &str = "1.64.0-beta-1791568591000";

/// A package from npm.
pub struct Library {
    pub name: &'static str,
    pub version: &'static str,
    pub sha256: &'static str,
}

pub const AXE: Library = Library {
    name: "axe-core",
    version: "4.14.1",
    sha256: "e6b0ce02b84d892e2e33e403485e7f3d6c29e2be6df65daf44d89ba564139745",
};
pub const PDFJS: Library = Library {
    name: "pdfjs-dist",
    version: "5.6.205",
    sha256: "e196561c11faacf04e224e177b5d792619136cec5bd2274d8c743e577239ebc7",
};

/// One that carries the driver.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Package {
    /// The platform tag of a wheel, which brings its own Node; `None` for the npm tarball, which needs the machine's.
    pub wheel_tag: Option<&'static str>,
    pub sha256: &'static str,
}

impl Package {
    pub const NPM: Self =
        Self { wheel_tag: None, sha256: "3af03703c967c95037454f2283f709d53ce804a4776d4219d319f5bbcc2a0185" };

    /// The wheel for this platform, if there is one.
    pub fn wheel() -> Option<Self> {
        let (tag, sha256) = match (std::env::consts::OS, std::env::consts::ARCH) {
            ("linux", "x86_64") => {
                ("manylinux1_x86_64", "577b8d88778c245cfbd145ae17cf53044f084b1b46c55c69081d4069d56057e2")
            }
            ("linux", "aarch64") => (
                "manylinux_2_17_aarch64.manylinux2014_aarch64",
                "a29fda44725e11b0b625c4bff6458a1f6dbee97b88c9788d12e18a8344458c2d",
            ),
            ("macos", "x86_64") => {
                ("macosx_10_13_x86_64", "29453ff76e25c17d0b45658cacd6b92e9eec46e8db21e134fb3b7143df50f013")
            }
            ("macos", "aarch64") => {
                ("macosx_11_0_arm64", "59f7b041284ce8d1b72098ae50ca48a2d83692eec25154ab5ba79d4b6b4fe8a9")
            }
            ("windows", "x86_64") => ("win_amd64", "5e240a79464434c9260957b9ef59a5808e02e96e3fcabdc717fd7485260b9730"),
            ("windows", "aarch64") => ("win_arm64", "983ccd085453ea5a7588193657fc349a6ffbf7bf7ba663fd58dc81e4aa3af9d9"),
            _ => return None,
        };
        Some(Self { wheel_tag: Some(tag), sha256 })
    }

    pub fn file_name(self) -> String {
        match self.wheel_tag {
            Some(tag) => format!("playwright-{VERSION}-py3-none-{tag}.whl"),
            None => format!("playwright-core-{VERSION}.tgz"),
        }
    }
}
