//! Gives a context of our own what a development server needs: a password, a position, permissions and scripts.

use secrecy::ExposeSecret;
use serde_json::{Value, json};
use url::Url;

use super::Context;
use crate::error::Result;
use crate::packages::setup_error;
use crate::policy::http_login;
use crate::store::{read_limited, text_of_file};

const MAX_SCRIPT_BYTES: u64 = 16 << 20;
const MAX_LOGIN_ORIGINS: usize = 1000;

impl Context {
    pub(in crate::browser) async fn apply_dev_settings(&self) -> Result<()> {
        let remote = self.remote();
        let settings = &remote.link.settings.dev_server;
        if let Some((latitude, longitude)) = settings.geolocation {
            let position = json!({ "latitude": latitude, "longitude": longitude });
            remote.run("setGeolocation", json!({ "geolocation": position })).await?;
        }
        if !settings.permissions.is_empty() {
            let granting = remote.run("grantPermissions", json!({ "permissions": settings.permissions })).await;
            granting.map_err(|error| {
                setup_error("This browser lacks a permission in GRANT_PERMISSIONS.")
                    .page_text(error.page_text.unwrap_or_default())
            })?;
        }
        for file in &settings.init_scripts {
            let source = text_of_file(&read_limited(file, MAX_SCRIPT_BYTES)?);
            let source = source.map_err(|why| setup_error(format!("INIT_SCRIPT {}: {why}", file.display())))?;
            remote.run("addInitScript", json!({ "source": source })).await?;
        }
        let origins = settings.http_auth.iter().flat_map(|(_, secret)| &secret.origins);
        for url in origins.filter_map(|origin| origin.exact()) {
            self.expect_http_auth(&url).await?;
        }
        Ok(())
    }

    /// Lets `HTTP_AUTH` answer at this address, if its secret is for it. The driver takes only exact origins.
    pub(crate) async fn expect_http_auth(&self, url: &Url) -> Result<()> {
        let remote = self.remote();
        let Some((user, password)) = http_login(&remote.link.settings, url).filter(|_| remote.owns_profile()) else {
            return Ok(());
        };
        let login: Value = json!({ "username": user, "password": password.expose_secret(), "origin": url.origin().ascii_serialization() });
        let mut logins = self.0.http_logins.lock().await;
        if logins.contains(&login) || logins.len() == MAX_LOGIN_ORIGINS {
            return Ok(());
        }
        logins.push(login);
        remote.run("setHTTPCredentials", json!({ "httpCredentials": *logins })).await
    }
}
