//! The Chromium features that a launch turns off. Only the last `--disable-features` counts, so ours repeats the driver's.

const DRIVERS: [&str; 18] = [
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "DialMediaRouteProvider",
    "GlobalMediaControls",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "PaintHolding",
    "ThirdPartyStoragePartitioning",
    "BlockOriginHeaderModificationOnRedirect",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "Translate",
    "AutoDeElevate",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "AimEnabled",
    "msForceBrowserSignIn",
    "msEdgeUpdateLaunchServicesPreferredVersion",
];

const OURS: [&str; 4] = [
    // The address bar's popups are web pages, and each window starts a renderer for them that costs more than most sites.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    // It tracks every link to guess a person's next click, which takes a twentieth of the load of a page full of links.
    "NavigationPredictor",
    // It tells Google of every form that a page has, on private sites too.
    "AutofillServerCommunication",
];

pub(in crate::browser) fn switch() -> String {
    format!("--disable-features={},{}", DRIVERS.join(","), OURS.join(","))
}

#[cfg(test)]
mod tests {
    use crate::config::Settings;
    use crate::driver::Installation;
    use crate::packages::Reporter;

    #[tokio::test]
    async fn the_list_is_the_pinned_drivers() {
        let driver = Installation::ensure(&Settings::from_pairs(&[]).unwrap(), &Reporter::default()).await.unwrap();
        let source = std::fs::read_to_string(driver.package.join("lib/coreBundle.js")).unwrap();
        let list = source.split_once("disabledFeatures = [").unwrap().1.split_once("].filter").unwrap().0;
        let names: Vec<&str> =
            list.lines().filter_map(|line| line.trim().strip_prefix('"')?.split('"').next()).collect();
        assert_eq!(names, super::DRIVERS);
    }
}
