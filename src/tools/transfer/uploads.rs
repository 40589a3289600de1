//! Which files may be given to a page.

use std::path::PathBuf;

use super::saved_login::SavedLogin;
use crate::store::Roots;
use crate::tools::prelude::*;

const MAX_FILES: usize = 100;

pub fn uploadable(call: &Call, paths: &[String]) -> Result<Vec<PathBuf>> {
    if !(1..=MAX_FILES).contains(&paths.len()) {
        return Err(Error::bad_params(format!("`files` takes from 1 to {MAX_FILES} paths.")));
    }
    let roots = Roots::new(call.settings());
    let files = paths.iter().map(|path| roots.readable(path)).collect::<Result<Vec<_>>>()?;
    if files.iter().any(|file| SavedLogin::is_at(file)) {
        return Err(Error::new(Code::CredentialRefused, "A saved login is never uploaded."));
    }
    Ok(files)
}
