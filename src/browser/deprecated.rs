//! Former names.

use super::{ConnectionMode, Context, InputKind, MaskedPage, Page, PageActivity, UpstreamClient};
use crate::error::Result;
use crate::policy::Vault;

#[deprecated(note = "renamed to `InputKind`")]
pub type Approach = InputKind;
#[deprecated(note = "renamed to `UpstreamClient`")]
pub type Desk = UpstreamClient;
#[deprecated(note = "renamed to `PageActivity`")]
pub type Pulse = PageActivity;
#[deprecated(note = "renamed to `ConnectionMode`")]
pub type Tie = ConnectionMode;
#[deprecated(note = "renamed to `MaskedPage`")]
pub type Veil = MaskedPage;

impl Context {
    #[deprecated(note = "renamed to `connection_mode`")]
    pub fn tie(&self) -> ConnectionMode {
        self.connection_mode()
    }
}

impl Page {
    #[deprecated(note = "renamed to `activity`")]
    pub async fn pulse(&self) -> Result<PageActivity> {
        self.activity().await
    }

    #[deprecated(note = "renamed to `instrument`")]
    pub async fn take_charge(&self) -> Result<()> {
        self.instrument().await
    }

    #[deprecated(note = "renamed to `remove_instrumentation`")]
    pub async fn give_up_charge(&self) -> Result<()> {
        self.remove_instrumentation().await
    }

    #[deprecated(note = "renamed to `mask`")]
    pub async fn veil(&self, vault: &Vault) -> Result<MaskedPage> {
        self.mask(vault).await
    }
}

impl MaskedPage {
    #[deprecated(note = "renamed to `unmask`")]
    pub async fn lift(self) {
        self.unmask().await;
    }
}
