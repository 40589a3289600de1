use std::{fs, io::Write, path::Path};

use serde_json::json;

use super::*;
use crate::{
    config::{Directories, Settings},
    policy::{Approval, Vault},
};

fn settings(home: &Path, roots: &str) -> Settings {
    Settings::load(&[("allowed-roots".into(), roots.into())], &[], &Directories::under(home)).unwrap()
}

#[test]
fn files_are_whole_private_and_never_replaced() {
    let home = tempfile::tempdir().unwrap();
    let settings = settings(home.path(), "");
    let roots = Roots::new(&settings);
    let first = roots.save(None, "../a.tar.gz", b"one").unwrap();
    let second = roots.save(Some("a.tar.gz"), "", b"two").unwrap();
    assert!(first.ends_with("downloads/a.tar.gz") && second.ends_with("downloads/a (1).tar.gz"));
    assert_eq!(fs::read(roots.readable("a.tar.gz").unwrap()).unwrap(), b"one");
    roots.create(Some("cut.bin"), "").unwrap().write_all(b"half").unwrap();
    assert_eq!(fs::read_dir(&settings.download_dir).unwrap().count(), 2);
    assert!(roots.save(Some("new/"), "b.txt", b"").unwrap().ends_with("new/b.txt"));
    assert_eq!(roots.readable("absent").unwrap_err().code, Code::NotFound);

    lock(&settings.lock_file).unwrap();
    #[cfg(unix)]
    for file in [&first, &settings.lock_file] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    }
    assert!(unlock(&settings.lock_file).unwrap() && !unlock(&settings.lock_file).unwrap());
}

#[test]
fn no_path_leaves_the_roots() {
    let home = tempfile::tempdir().unwrap();
    let roots = Roots::new(&settings(home.path(), "in"));
    let outside = home.path().join("inner");
    write_private(&outside.join("key"), b"k").unwrap();
    roots.save(None, "x", b"").unwrap();
    #[cfg(unix)]
    for (target, link) in [(&outside, "link"), (&outside.join("absent"), "dangling")] {
        std::os::unix::fs::symlink(target, home.path().join("in").join(link)).unwrap();
    }
    let links: &[&str] = if cfg!(unix) { &["link/key", "link/new/file", "link/../inner/key", "dangling"] } else { &[] };
    for path in
        ["../inner/key", "absent/../../inner/key", "a\0b", outside.join("key").to_str().unwrap()].iter().chain(links)
    {
        assert_eq!(roots.readable(path).unwrap_err().code, Code::BadParams, "{path}");
        assert_eq!(roots.save(Some(path), "x", b"").unwrap_err().code, Code::BadParams, "{path}");
    }
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    let wide = Roots::new(&settings(home.path(), "~"));
    assert!(wide.readable("inner/key").is_ok() && wide.save(Some("state/x"), "", b"").is_err());
}

#[test]
fn names_from_sites_are_tamed() {
    let cases = [
        ("..\\..\\.bashrc", "bashrc"),
        ("a:b?\n.txt. ", "a_b_.txt"),
        ("nul.tar.gz", "_nul.tar.gz"),
        ("COM¹", "_COM¹"),
        ("console.log", "console.log"),
        ("x\u{202e}gpj.exe", "xgpj.exe"),
        ("..", "download"),
        ("résumé 履歴.pdf", "résumé 履歴.pdf"),
    ];
    cases.into_iter().for_each(|(given, expected)| assert_eq!(safe_file_name(given), expected));
    assert_eq!(safe_file_name(&format!("{}.pdf", "é".repeat(500))), format!("{}.pdf", "é".repeat(88)));
}

#[test]
fn the_audit_trail_is_redacted_and_survives_a_torn_line() {
    let state = tempfile::tempdir().unwrap();
    let (log, vault) = (AuditLog::new(state.path()), Vault::default());
    assert_eq!(log.read(&AuditFilter::default()).unwrap(), []);
    vault.insert("canary-value");
    let mut record = Record {
        url: Some("https://a.example/?t=canary-value".into()),
        ..Record::new("click", json!({"text": "canary-value"}))
    };
    record.approvals.push(Granted::new(None, Approval::Free));
    log.append(record, &vault).unwrap();
    let file = state.path().join("audit/audit.jsonl");
    fs::OpenOptions::new().append(true).open(&file).unwrap().write_all(b"{\"v\":2}\n{\"v\":1,\"to\xff").unwrap();
    log.append(Record::new("navigate", json!({"url": "x".repeat(100_000)})), &vault).unwrap();

    let written = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
    assert!(
        !written.contains("canary") && written.contains(r#""approvals":[{"manner":"free"}]"#) && written.len() < 1000
    );
    let tools = |filter| log.read(&filter).unwrap().into_iter().map(|record| record.tool).collect::<Vec<_>>();
    assert_eq!(tools(AuditFilter::default()), ["click", "navigate"]);
    assert_eq!(tools(AuditFilter { url: Some("a.example"), ..Default::default() }), ["click"]);
    assert_eq!(tools(AuditFilter { tool: Some("navigate"), ..Default::default() }), ["navigate"]);
}

#[test]
fn two_servers_share_a_rotating_trail() {
    let state = tempfile::tempdir().unwrap();
    let logs = [(); 2].map(|()| {
        let mut log = AuditLog::new(state.path());
        log.rotate_at = 8000;
        log
    });
    let write = |log: &AuditLog, count| {
        (0..count).for_each(|n| log.append(Record::new("click", json!(n)), &Vault::default()).unwrap())
    };
    std::thread::scope(|scope| logs.iter().for_each(|log| drop(scope.spawn(move || write(log, 100)))));
    for log in &logs {
        let own = log.read(&AuditFilter { run: Some(log.run()), ..Default::default() }).unwrap();
        assert!(own.iter().map(|record| record.arguments.clone()).eq((0..100).map(|n| json!(n))));
    }
    write(&logs[0], 500);
    assert_eq!(fs::read_dir(state.path().join("audit")).unwrap().count(), 6, "five files and the lock");
}

#[test]
fn a_sweep_takes_only_the_unfinished_files_of_dead_servers() {
    let root = tempfile::tempdir().unwrap();
    let mut live = NewFile::at(root.path().join("inner/live.txt")).unwrap();
    std::io::Write::write_all(&mut live, b"kept").unwrap();
    let [dead, theirs] = ["inner/.porthole-abc.part", "film.part"].map(|name| root.path().join(name));
    [&dead, &theirs].iter().for_each(|path| std::fs::write(path, "half").unwrap());
    sweep_unfinished(root.path());
    assert!(!dead.exists() && theirs.exists() && live.commit().unwrap().exists());
}

#[test]
fn a_path_on_another_host_is_known_without_looking_at_it() {
    let names_a_host = |path: &&str| super::roots::names_a_host(std::path::Path::new(path));
    assert!(
        [r"\\host\share\a", "//host/share", r"\\?\UNC\host\share", r"\\.\pipe\a", r"C:\??\UNC\host"]
            .iter()
            .all(names_a_host)
    );
    assert!(![r"C:\a", r"\\?\C:\a", "a/b"].iter().any(names_a_host));
}
