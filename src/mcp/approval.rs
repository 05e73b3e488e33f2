//! Asks the person about a proposal, through the client, and verifies the answer.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext, ServiceError};

use crate::app::lock;
use crate::live::{Grant, Proposal};
use crate::query::connections::{BELONGS_IN_A_MIGRATION, Ending};

/// Some clients accept a form unseen, with no fields or with their defaults. So this one is required, and has none.
const FIELD: &str = "approve";
/// Of the questions that wait for a second call.
const MOST_OPEN: usize = 32;

#[derive(Clone, PartialEq)]
pub(super) struct Question {
    pub grant: Grant,
    pub proposal: Proposal,
}

/// Since 2026-07-28, a server asks by ending the call, and the client calls again with the answer. What it sends back
/// is not trusted, so the question stays here under an id that cannot be guessed.
#[derive(Default)]
pub(super) struct OpenQuestions(Mutex<Vec<Open>>);

struct Open {
    id: String,
    question: Question,
    asked: Instant,
}

pub(super) fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    context.client_capabilities().and_then(|own| own.elicitation).is_some_and(|own| own.supports_form())
}

pub(super) fn asks_in_a_second_call(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

fn verdict(answer: Option<ElicitResult>) -> Result<(), Ending> {
    let accepted = answer.filter(|answer| answer.action == ElicitationAction::Accept).and_then(|answer| answer.content);
    if accepted.is_some_and(|content| content[FIELD] == true) { Ok(()) } else { Err(Ending::NotApproved) }
}

impl Question {
    /// The statement comes last, so that nothing in it can pass for our own words.
    fn request(&self) -> ElicitRequest {
        let Proposal { sql, reason, .. } = &self.proposal;
        let warning =
            if self.proposal.is_of_schema() { format!("{BELONGS_IN_A_MIGRATION}\n\n") } else { String::new() };
        let message = format!(
            "An agent asks to change the database of the connection {}.\n\nIts reason: {reason}\n\n{warning}The statement, \
             which runs once and is not undone:\n\n{sql}",
            self.grant.database
        );
        let form =
            ElicitationSchema::builder().required_bool_property(FIELD, |field| field.title("Run this statement"));
        ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message,
            requested_schema: form.build_unchecked(),
        })
    }

    /// Waits for the answer within the call.
    pub(super) async fn ask(&self, context: &RequestContext<RoleServer>, limit: Duration) -> Result<(), Ending> {
        let request = ServerRequest::ElicitRequest(self.request());
        let sent = context.peer.send_request_with_option(request, PeerRequestOptions::with_timeout(limit)).await;
        let answer = context.ct.run_until_cancelled(sent.map_err(|_| Ending::HandedBack)?.await_response()).await;
        match answer {
            Some(Ok(ClientResult::ElicitResult(answer))) => verdict(Some(answer)),
            Some(Err(ServiceError::Timeout { .. })) => Err(Ending::Late),
            Some(Err(_)) => Err(Ending::HandedBack),
            Some(Ok(_)) | None => Err(Ending::NotApproved),
        }
    }
}

impl OpenQuestions {
    /// Nothing if the system has no randomness to give.
    pub(super) fn open(&self, question: Question) -> Option<InputRequiredResult> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).ok()?;
        let (id, requests) = (hex::encode(random), [(FIELD.into(), InputRequest::Elicitation(question.request()))]);
        let mut open = lock(&self.0);
        if open.len() == MOST_OPEN {
            open.remove(0);
        }
        open.push(Open { id: id.clone(), question, asked: Instant::now() });
        Some(InputRequiredResult::new(Some(requests.into()), Some(id)))
    }

    /// A question takes one answer, whatever that is.
    pub(super) fn close(
        &self,
        question: &Question,
        call: &CallToolRequestParams,
        limit: Duration,
    ) -> Result<(), Ending> {
        let open = lock(&self.0).extract_if(.., |open| Some(&open.id) == call.request_state.as_ref()).next();
        let open = open.filter(|open| open.question == *question).ok_or(Ending::NotAsked)?;
        if open.asked.elapsed() > limit {
            return Err(Ending::Late);
        }
        let answer = call.input_responses.as_ref().and_then(|answers| answers.get(FIELD));
        verdict(answer.and_then(|answer| serde_json::from_value(answer.clone()).ok()))
    }
}
