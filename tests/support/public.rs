use super::{Asking, Porthole, Site};

// Addresses that are set aside for documentation. Only the stand-in proxy on loopback is ever dialled for them.
pub const NEWS: &str = "http://192.0.2.1";
pub const DROP: &str = "http://192.0.2.2";

/// Stands in for every public site, as the user's proxy.
pub struct PublicWeb(pub Site);

impl PublicWeb {
    /// Its person refuses everything until told otherwise.
    pub async fn client(&self, asking: Asking, settings: &[(&str, &str)]) -> Porthole {
        let home = tempfile::TempDir::new().unwrap();
        let mut command = Porthole::command(home.path(), &[settings, &[("PROXY", &*self.0.origin)]].concat());
        command.env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1");
        Porthole::spawn(command, home, asking).await
    }

    pub fn addresses(&self) -> Vec<String> {
        self.0
            .received()
            .into_iter()
            .map(|request| request.path)
            .filter(|path| !path.ends_with("favicon.ico"))
            .collect()
    }
}
