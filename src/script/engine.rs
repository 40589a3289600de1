//! The child process: QuickJS, with one function that sends a line to the server and waits for its answer.

use std::io::Write;
use std::process::ExitCode;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Object, Runtime, Value};

/// The argument that makes Porthole's binary this process.
pub const SANDBOX_COMMAND: &str = "script-sandbox";
pub(super) const MAX_MEMORY_MB: usize = 256;
/// How long a paused script is kept.
pub(super) const MAX_PAUSE: Duration = Duration::from_secs(30 * 60);
const MAX_STACK_BYTES: usize = 2 << 20;
const PRELUDE: &str = include_str!("../../driver-js/dist/script.js");

pub fn serve() -> ExitCode {
    let (sender, answers) = channel();
    // On a thread of its own, so that even an endless loop ends when the server does.
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        std::process::exit(0);
    });
    if interpret(answers).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn interpret(answers: Receiver<String>) -> rquickjs::Result<()> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MAX_MEMORY_MB << 20);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, is_handled| {
        drop(note_rejection(ctx, promise, reason, is_handled));
    })));
    let ask = move |request: String| {
        let answer = writeln!(std::io::stdout(), "{request}").ok().and_then(|()| answers.recv_timeout(MAX_PAUSE).ok());
        answer.unwrap_or_else(|| std::process::exit(0))
    };
    Context::full(&runtime)?.with(|ctx| {
        let mut options = EvalOptions::default();
        (options.strict, options.filename) = (false, Some("prelude".into()));
        ctx.eval_with_options::<(), _>(PRELUDE, options)?;
        exported(&ctx, "start")?.call::<_, ()>((Function::new(ctx.clone(), ask)?,))?;
        let idle = exported(&ctx, "idle")?;
        loop {
            while ctx.drain_jobs().is_err() {}
            idle.call::<_, ()>(())?;
        }
    })
}

fn exported<'js>(ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Function<'js>> {
    ctx.globals().get::<_, Object>("porthole")?.get(name)
}

fn note_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, handled: bool) -> rquickjs::Result<()> {
    exported(&ctx, "noteRejection")?.call((promise, reason, handled))
}
