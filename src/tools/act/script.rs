//! `run_script`.

use crate::tools::prelude::*;

const MAX_CODE_BYTES: usize = 200_000;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    code: String,
    /// Also read the last page
    read: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    budget_tokens: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    timeout_ms: Option<u64>,
}

pub fn run_script() -> Tool {
    let spec = Spec {
        name: "run_script".into(),
        pack: Pack::Lite,
        effect: Effect::Relays,
        gate: Gate::Free,
        needs: needs::PageOrNew,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(180),
        description: "Do a whole job in one call, with loops and conditions. JavaScript with Playwright's `page` \
                      (goto, getByRole, locator(CSS or ref), click, fill, allInnerTexts; evaluate only reads) and \
                      `await tools.NAME(args)`. Returns its value, the writes sent and what changed."
            .into(),
    };
    Tool::new(spec, |call: PageCall, Arguments { code, read, budget_tokens, timeout_ms }| async move {
        if code.len() > MAX_CODE_BYTES {
            return Err(Error::bad_params(format!("`code` holds at most {MAX_CODE_BYTES} bytes.")));
        }
        call.room(budget_tokens)?;
        crate::script::run(&call, code, read == Some(true), timeout_ms.map(Duration::from_millis)).await
    })
}
