//! The `since` argument of the tools that list a log.

use crate::session::Since;
use crate::tools::prelude::*;

pub fn parse(call: &PageCall, given: Option<&str>) -> Result<Since> {
    let Some(given) = given.map(|given| given.trim().to_lowercase()).filter(|given| !given.is_empty()) else {
        return Ok(Since::Start);
    };
    if given == "navigation" {
        return Ok(Since::Navigation);
    }
    let number = given.strip_prefix("rt").and_then(|digits| digits.parse().ok());
    number.filter(|_| call.session().marked(&call.tab(), &given).is_ok()).map(Since::Read).ok_or_else(|| {
        Error::bad_params(r#"`since` takes "navigation", or the read_token of an earlier read, such as "rt1"."#)
            .hint(format!(r#"{}(since="navigation")"#, call.name()))
    })
}
