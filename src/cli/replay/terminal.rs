//! Who answers a replay's questions, and where its progress goes.

use std::io::{IsTerminal, Write};

use tokio::sync::mpsc;

use crate::policy::Approval;
use crate::session::Session;
use crate::tools::{Answer, Caller, Progress, Question};

/// Asks on the terminal. Without one there is nobody to ask, and a gated step fails.
pub fn person() -> Caller {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return Caller::default();
    }
    answering(|question| {
        // Flows that run at once ask in turn.
        static TERMINAL: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _turn = TERMINAL.lock();
        eprint!("\n{}\nAllow? [y/N] ", question.message);
        drop(std::io::stderr().flush());
        let mut line = String::new();
        let agreed =
            std::io::stdin().read_line(&mut line).is_ok() && matches!(line.trim().to_lowercase().as_str(), "y" | "yes");
        Answer { via: Approval::Terminal, ..Answer::new(agreed, false) }
    })
}

/// Whoever runs a replay has named its test origins and written its text, and in CI nobody is there to be asked.
pub fn trust(session: &Session) {
    session.consent.trust_its_text();
    for url in &session.host.settings.test_origins {
        session.consent.grant_test_origin(&session.name, url.origin().ascii_serialization());
    }
}

/// Only for a session that is sealed off from the network.
pub fn unattended() -> Caller {
    answering(|_| Answer { via: Approval::Offline, ..Answer::new(true, false) })
}

fn answering(answer: fn(&Question) -> Answer) -> Caller {
    let (sender, mut questions) = mpsc::channel::<Question>(1);
    std::thread::spawn(move || {
        while let Some(question) = questions.blocking_recv() {
            let given = answer(&question);
            let _ = question.answer.send(given);
        }
    });
    Caller { questions: Some(sender), ..Caller::default() }
}

pub fn progress(file: &str) -> mpsc::Sender<Progress> {
    let (sender, mut steps) = mpsc::channel::<Progress>(64);
    let file = file.to_owned();
    tokio::spawn(async move {
        while let Some(step) = steps.recv().await {
            eprintln!("{file}: {}", step.message);
        }
    });
    sender
}
