//! Where the packages lie that come with Porthole: beside the binary, or in the binary's Python environment.

use std::path::{Path, PathBuf};

/// The places to try for a folder, by its path in an archive and its path in `site-packages`.
pub fn places(beside_binary: &str, in_wheel: &str) -> Vec<PathBuf> {
    // Tool installers such as pipx link to the binary from outside its environment.
    let binary = std::env::current_exe().and_then(|path| if cfg!(windows) { Ok(path) } else { path.canonicalize() });
    let Some(bin) = binary.as_deref().ok().and_then(Path::parent) else { return Vec::new() };
    let prefix = bin.parent().unwrap_or(bin);
    let libraries = std::fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
    let pythons = libraries.filter(|it| it.file_name().to_string_lossy().starts_with("python")).map(|it| it.path());
    let copied_from = if cfg!(windows) { tool_environments() } else { Vec::new() };
    let on_windows = [prefix.to_owned()].into_iter().chain(copied_from).map(|environment| environment.join("Lib"));
    let wheels = pythons.chain(on_windows).map(|lib| lib.join("site-packages").join(in_wheel));
    std::iter::once(bin.join(beside_binary)).chain(wheels).collect()
}

/// On Windows, pipx and uv copy the binary out of its environment. These are where they keep that.
fn tool_environments() -> Vec<PathBuf> {
    let Some(user) = directories::BaseDirs::new() else { return Vec::new() };
    let named = |variable| std::env::var_os(variable).map(PathBuf::from);
    let usual =
        [user.home_dir().join("pipx"), user.home_dir().join(".local/pipx"), user.data_local_dir().join("pipx/pipx")];
    let pipx = named("PIPX_HOME").into_iter().chain(usual).map(|home| home.join("venvs"));
    let uv = named("UV_TOOL_DIR").into_iter().chain(["uv/tools", "uv/data/tools"].map(|it| user.data_dir().join(it)));
    pipx.chain(uv).map(|folder| folder.join(env!("CARGO_PKG_NAME"))).collect()
}
