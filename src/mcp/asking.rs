//! Runs a call and carries its questions to the client: by elicitation, or from protocol 2026-07-28 on by MRTR.
//!
//! Under MRTR the call stays parked here, mid-flight, while the client asks. The retry picks it up, once.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, InputRequest, InputRequiredResult,
    ProgressNotificationParam, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer};
use serde_json::{Value, json};

use super::handler::{Handler, is_sessionless};
use super::parked::{NoSuchTool, Running};
use super::roots::first_root;
use crate::error::{Code, Error, Reason};
use crate::pipeline::FORWARDED_PREFIX;
use crate::policy::{Approval, CallDigest};
use crate::tools::{Answer, Progress, Question, Toolbox};

/// A client gives up on a call after about a minute.
const MAX_PROMPT: Duration = Duration::from_secs(50);
const QUESTION_KEY: &str = "confirm";

impl Handler {
    pub(super) async fn run_call(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = request.name;
        let arguments = request.arguments.unwrap_or_default();
        let given = Value::from(arguments.clone());
        let digest = CallDigest::of(&tool, &given, "");
        let mut running = match request.request_state {
            None => match self.toolbox(&context, &given) {
                Ok(toolbox) => {
                    if tool.starts_with(FORWARDED_PREFIX) {
                        toolbox.client.root.get_or_init(|| first_root(&context)).await;
                    }
                    Running::start(toolbox, tool.to_string(), arguments, self.may_prompt && can_ask(&context))
                }
                Err(error) => return self.refuse(error),
            },
            Some(state) => {
                let Some((running, question)) = self.parked(&context).take(&state, digest, Instant::now()) else {
                    let message = "That approval was already used, has expired, or was for another call. Nothing was done; make the call afresh.";
                    return self.refuse(Error::new(Code::ConfirmationRequired, message).because(Reason::ApprovalSpent));
                };
                let response = request.input_responses.and_then(|mut responses| responses.remove(QUESTION_KEY));
                answer(question, &response.unwrap_or_default(), Approval::Mrtr);
                running
            }
        };
        let uses_mrtr = is_sessionless(&context);
        loop {
            tokio::select! {
                biased;
                () = context.ct.cancelled() => return self.refuse(Error::new(Code::Conflict, "The call was cancelled.").because(Reason::Cancelled)),
                Some(progress) = running.progress.recv() => report(&context, running.rising(progress)).await,
                Some(question) = running.questions.recv() => {
                    if uses_mrtr {
                        let requests = BTreeMap::from([(QUESTION_KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form(&question))))]);
                        let state = self.parked(&context).issue(digest, (running, question), Instant::now());
                        return Ok(InputRequiredResult::new(Some(requests), Some(state)).into());
                    }
                    tokio::spawn(elicit(context.peer.clone(), question));
                }
                outcome = &mut running.task => {
                    return match outcome {
                        Ok(Ok(outcome)) => Ok(self.result(outcome, &tool)),
                        Ok(Err(NoSuchTool(refusal))) => {
                            let refusal: Value = serde_json::from_str(&refusal.text).unwrap_or_default();
                            let message = refusal["error"]["message"].as_str().unwrap_or("There is no such tool.").to_owned();
                            Err(ErrorData::invalid_params(message, Some(refusal)))
                        }
                        Err(_) => self.refuse(Error::new(Code::Conflict, "Porthole hit a fault of its own.").because(Reason::InternalError)),
                    };
                }
            }
        }
    }

    fn refuse(&self, error: Error) -> Result<CallToolResponse, ErrorData> {
        Ok(self.result(Toolbox::refuse(&self.host, error), ""))
    }
}

/// A client that declares only URL elicitation cannot show a form.
fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// One required choice without a default, because some clients accept an empty form unattended.
fn form(question: &Question) -> ElicitRequestParams {
    let mut properties = json!({ "decision": { "type": "string", "title": "Decision", "enum": question.choices } });
    if question.can_remember {
        let title = "Remember for 30 minutes, for what the last line names";
        properties["remember"] = json!({ "type": "boolean", "title": title, "default": false });
        let title = "Keep that for good, until you revoke it with `porthole grants`";
        properties["keep"] = json!({ "type": "boolean", "title": title, "default": false });
    }
    if question.can_count {
        let title = "How many more deletions like it this script may make without asking";
        properties["more"] = json!({ "type": "integer", "title": title, "minimum": 0, "default": 0 });
    }
    let schema = json!({ "type": "object", "properties": properties, "required": ["decision"] });
    serde_json::from_value(json!({ "mode": "form", "message": question.message, "requestedSchema": schema }))
        .expect("a valid form")
}

/// A task of its own, so that the prompt is withdrawn even if its call is dropped.
async fn elicit(peer: Peer<RoleServer>, mut question: Question) {
    let request = ServerRequest::ElicitRequest(ElicitRequest::new(form(&question)));
    let mut prompt = match peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await {
        Ok(prompt) => prompt,
        Err(error) => return tracing::warn!("The client could not show a prompt: {error}"),
    };
    tokio::select! {
        response = &mut prompt.rx => return match response {
            Ok(Ok(response)) => answer(question, &json!(response), Approval::Elicitation),
            failure => tracing::warn!("The client could not show a prompt: {failure:?}"),
        },
        () = question.answer.closed() => {}
        () = tokio::time::sleep(MAX_PROMPT) => drop(question.answer.send(Answer::SILENCE)),
    }
    drop(prompt.cancel(Some("The question no longer waits for an answer.".into())).await);
}

fn answer(question: Question, response: &Value, via: Approval) {
    let content = &response["content"];
    // Clients that run unattended cancel every prompt at once, or accept it empty.
    if response["action"] != "decline" && !(response["action"] == "accept" && content["decision"].is_string()) {
        let _ = question.answer.send(Answer::SILENCE);
        return;
    }
    let agreed = response["action"] == "accept" && content["decision"] == question.choices[1];
    let [remember, keep] = ["remember", "keep"].map(|name| content[name] == true);
    // Some clients give every number with a fraction.
    let more = content["more"].as_f64().unwrap_or_default() as u32;
    // The call may have ended meanwhile.
    let _ = question.answer.send(Answer { agreed, remember, keep, more, via });
}

async fn report(context: &RequestContext<RoleServer>, progress: Progress) {
    if let Some(token) = context.meta.get_progress_token() {
        let mut notification = ProgressNotificationParam::new(token, progress.done).with_message(progress.message);
        notification.total = progress.total;
        drop(context.peer.notify_progress(notification).await);
    }
}
