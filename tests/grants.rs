//! Grants that a person keeps for good.

use tempfile::TempDir;

use crate::support::*;

const FORMS: &str = "<form method=post action=/note><input name=text value=hi><button>Save</button></form>\
    <form method=post action=/owner><button>Transfer</button></form><form method=post action=/rows/7><button>Delete</button></form>";

/// The lock is kept in the user's home, whatever the settings.
fn command(home: &TempDir) -> tokio::process::Command {
    let mut command = Porthole::command(home.path(), &[("ALLOW_ACTING", "1"), ("CONTROL_PAGE", "1")]);
    let cache = directories::BaseDirs::new().unwrap().cache_dir().to_owned();
    if cfg!(target_os = "linux") {
        command.env("HOME", home.path()).env("XDG_STATE_HOME", home.path()).env("XDG_CACHE_HOME", cache);
    }
    command
}

async fn start(home: &TempDir) -> Porthole {
    Porthole::spawn(command(home), TempDir::new().unwrap(), Asking::Elicitation).await
}

async fn cli(home: &TempDir, arguments: &[&str]) -> (bool, String) {
    let output = command(home).args(arguments).output().await.unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

async fn submit(porthole: &Porthole, site: &Site, button: &str) -> Reply {
    porthole.open(site, FORMS).await;
    porthole.call("click", json!({ "location": { "role": "button", "name": button } })).await
}

#[tokio::test]
async fn a_kept_grant_outlasts_its_server_and_ends_in_a_running_one() {
    let (site, home) = (Site::new().await, TempDir::new().unwrap());
    let first = start(&home).await;
    first.respond(|| async { json!({ "action": "accept", "content": { "decision": "Allow", "keep": true } }) });
    submit(&first, &site, "Save").await.ok();
    submit(&first, &site, "Delete").await.ok();
    let offers = |prompt: &Value| prompt["requestedSchema"]["properties"]["keep"].is_object();
    assert_eq!(first.take_prompts().iter().map(offers).collect::<Vec<_>>(), [true, false]);
    drop(first);
    let (_, listed) = cli(&home, &["grants"]).await;
    assert!(listed.starts_with(&format!("1: form_submit on {}, only POST /note", site.origin)), "{listed}");
    assert_eq!(listed.lines().count(), 1);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(home.path().join("state/grants.json").metadata().unwrap().permissions().mode() & 0o077, 0);
    }

    let second = start(&home).await;
    submit(&second, &site, "Save").await.ok();
    submit(&second, &site, "Transfer").await.refused("CONFIRMATION_REQUIRED");
    assert!(cli(&home, &["audit"]).await.1.contains("POST /note: sent by grant 1"));
    assert!(!cli(&home, &["grants", "revoke", "1", "2"]).await.0);
    assert!(cli(&home, &["grants", "revoke", &site.origin]).await.1.starts_with("Revoked 1:"));
    submit(&second, &site, "Save").await.refused("CONFIRMATION_REQUIRED");
    assert_eq!(site.writes(), ["POST /note text=hi", "POST /rows/7", "POST /note text=hi"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_stored_file_opens_and_neither_tier_two_nor_a_lock_is_passed() {
    let (site, home) = (Site::new().await, TempDir::new().unwrap());
    let stored = include_str!("../fixtures/grants/v1.json").replace("https://shop.example", &site.origin);
    let file = home.path().join("state/grants.json");
    std::fs::create_dir(file.parent().unwrap()).unwrap();
    std::fs::write(&file, &stored).unwrap();
    let porthole = start(&home).await;
    submit(&porthole, &site, "Transfer").await.ok();
    submit(&porthole, &site, "Delete").await.refused("CONFIRMATION_REQUIRED");
    assert!(cli(&home, &["lock"]).await.0);
    submit(&porthole, &site, "Transfer").await.refused("CONFIRMATION_REQUIRED");
    assert!(cli(&home, &["unlock"]).await.0);

    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.until("document.querySelector('#grants').innerText.includes('cross_site_data to search.example')").await;
    control.photograph("grants").await;
    control.press("Revoke").await;
    control.until("document.querySelector('#grants').children.length == 3").await;
    submit(&porthole, &site, "Transfer").await.refused("CONFIRMATION_REQUIRED");
    assert_eq!(site.writes(), ["POST /owner"]);

    std::fs::write(&file, &stored[..90]).unwrap();
    let (has_worked, said) = cli(&home, &["grants", "revoke", "--all"]).await;
    assert!(!has_worked && said.contains("cut short"), "{said}");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), stored[..90]);
}
