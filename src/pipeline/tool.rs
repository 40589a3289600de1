//! A declaration with its handler.

use std::sync::{Arc, LazyLock};

use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::declaration::Declaration;
use super::needs::Need;
use super::{Call, Reply, Spec, schema};
use crate::error::{Error, Result};

/// A handler that has been given its page or session, and has yet to run.
pub(super) type Work = BoxFuture<'static, Result<Reply>>;

/// A handler with its arguments parsed. Calling it finds what the handler needs.
pub(super) type Prepared = Box<dyn FnOnce(Call) -> BoxFuture<'static, Result<Work>> + Send>;

type Prepare = dyn Fn(&Value) -> Result<Prepared> + Send + Sync;

pub struct Tool {
    pub(super) declaration: Arc<Declaration>,
    /// A flag that the launch lacks, and without which the tool is not offered.
    pub(super) missing_flag: Option<String>,
    prepare: Box<Prepare>,
}

impl Tool {
    /// The argument struct gives the schema; its doc comments are the arguments' descriptions.
    pub fn new<N: Need, A, F>(spec: Spec<N>, handler: impl Fn(N::Call, A) -> F + Clone + Send + Sync + 'static) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        F: Future<Output = Result<Reply>> + Send + 'static,
    {
        let prepare = move |arguments: &Value| {
            let parsed: A = serde_path_to_error::deserialize(arguments).map_err(|error| {
                let cause = crate::model::text::clip(&error.inner().to_string(), 300).into_owned();
                Error::bad_params(match error.path().to_string().as_str() {
                    "." => format!("{}.", cause.replace("missing field", "The call needs")),
                    path => format!("`{path}`: {cause}."),
                })
            })?;
            let handler = handler.clone();
            Ok(prepared::<N, _>(move |call| handler(call, parsed)))
        };
        let listed = Box::new(|| schema::listed(schema::of::<A>()));
        Self {
            declaration: declare(spec, listed, Box::new(schema::of::<A>), None),
            missing_flag: None,
            prepare: Box::new(prepare),
        }
    }

    /// A tool that is known only at run time. It is listed as given, and its arguments reach it as they came.
    pub fn foreign<N: Need, F>(
        spec: Spec<N>,
        schema: Map<String, Value>,
        annotations: Value,
        handler: impl Fn(N::Call) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Reply>> + Send + 'static,
    {
        let prepare = move |_: &Value| Ok(prepared::<N, _>(handler.clone()));
        Self {
            declaration: declare(spec, Box::new(|| schema), Box::new(Map::new), Some(annotations)),
            missing_flag: None,
            prepare: Box::new(prepare),
        }
    }

    pub fn off_without(self, missing_flag: Option<String>) -> Self {
        Self { missing_flag, ..self }
    }

    pub(super) fn prepare(&self, arguments: &Value) -> Result<Prepared> {
        (self.prepare)(arguments)
    }
}

impl std::ops::Deref for Tool {
    type Target = Declaration;

    fn deref(&self) -> &Declaration {
        &self.declaration
    }
}

pub(super) fn prepared<N: Need, F>(handler: impl FnOnce(N::Call) -> F + Send + 'static) -> Prepared
where
    F: Future<Output = Result<Reply>> + Send + 'static,
{
    Box::new(|call| N::find(call).map(|found| found.map(|call| async { handler(call).await }.boxed())).boxed())
}

fn declare<N: Need>(
    spec: Spec<N>,
    schema: Box<dyn FnOnce() -> Map<String, Value> + Send>,
    accepted: Box<dyn FnOnce() -> Map<String, Value> + Send>,
    annotations: Option<Value>,
) -> Arc<Declaration> {
    let Spec { name, pack, effect, gate, needs: _, dialogs, timeout, description } = spec;
    let spec = Spec { name, pack, effect, gate, needs: N::SUBJECT, dialogs, timeout, description };
    Arc::new(Declaration { spec, schema: LazyLock::new(schema), accepted: LazyLock::new(accepted), annotations })
}
