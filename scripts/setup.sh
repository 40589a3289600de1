# shellcheck shell=bash
# Installs what a fresh machine lacks. Sourced by the scripts beside it; each function does nothing when its
# need is already met.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [ -d "$HOME/.cargo/bin" ]; then PATH=$PATH:$HOME/.cargo/bin; fi

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"
  elif has sudo; then sudo "$@"
  else fail "this needs root, and there is no sudo: $*"
  fi
}

apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >/dev/null; }

# system_install WHAT APT DNF BREW: one thing, under the names that each package manager has for it.
system_install() {
  say "Installing $1"
  # shellcheck disable=SC2086 # A name may be several words.
  if has apt-get; then
    # One unreachable source must not stop an install from the others.
    if [ -z "${apt_updated:-}" ]; then apt_get update || true; apt_updated=1; fi
    apt_get install -y --no-install-recommends $2
  elif has dnf; then as_root dnf install -y -q $3 >&2
  elif has brew; then brew install $4 >&2
  else fail "found none of apt-get, dnf and brew. Install $1, then run this again."
  fi
}

has_node() { has npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; }
has_pip() { has pip3 || python3 -m pip --version >/dev/null 2>&1; }
has_chromium() {
  [ -n "${PORTHOLE_CHROMIUM_PATH:-}" ] || has chromium || has chromium-browser || has google-chrome ||
    [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ]
}

need_rust() {
  has cargo || fail "Rust is not installed. Get it from https://rustup.rs, then run this again."
  has cc || system_install "a C compiler" build-essential gcc gcc
}

need_rust_linters() {
  { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy
}

# need_rust_targets TARGET...: where rustup cannot add them, conda-forge's Rust goes first on PATH.
need_rust_targets() {
  local target folder=${XDG_CACHE_HOME:-$HOME/.cache}/porthole-cross
  has_targets() { for target; do [ -d "$(rustc --print target-libdir --target "$target")" ] || return 1; done; }
  if has_targets "$@" || { [ ! -d "$folder" ] && rustup target add "$@" >/dev/null 2>&1; }; then return; fi
  PATH=$folder/bin:$PATH
  if has_targets "$@"; then return; fi
  has micromamba || fail "rustup cannot add $*, and there is no micromamba to get them from conda-forge."
  say "Installing Rust for $*"
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge rust=1.96.0 "${@/#/rust-std-}" >&2
  hash -r
  has_targets "$@" || fail "conda-forge's Rust lacks one of $*."
}

# The driver comes through npm or pip.
need_driver_source() { has_node || has_pip || system_install pip python3-pip python3-pip python; }

need_node() {
  has_node || system_install Node "nodejs npm" "nodejs npm" node
  has_node || fail "the checks need Node 20 or later, and this system's is older."
}

# npm's own record of an install is newer than the lock file that it followed.
npm_install() {
  [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] || (cd "$1" && npm ci --no-audit --no-fund >&2)
}
need_node_modules() { npm_install "$root"; }
need_widgets() { npm_install "$root/fixtures/widgets"; }

# Sets `python_linters` to the folder that has ruff, mypy and pytest. They are kept apart from the system's packages.
need_python_linters() {
  local wanted=(ruff==0.17.8 mypy==2.5.0 pytest==9.2.0 mcp==2.4.1)
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/porthole-linters
  python_linters=$folder/bin
  if [ "$(cat "$folder/installed" 2>/dev/null)" = "${wanted[*]}" ]; then return; fi
  python3 -c 'import ensurepip' 2>/dev/null || system_install "Python's venv" python3-venv python3 python
  say "Installing ruff, mypy, pytest and the MCP SDK"
  python3 -m venv --clear "$folder"
  "$python_linters/pip" install --quiet --disable-pip-version-check "${wanted[@]}" >&2
  echo "${wanted[*]}" >"$folder/installed"
}

need_chromium() { has_chromium || system_install Chromium "chromium fonts-liberation" chromium "--cask google-chrome"; }

need_firefox() {
  [ -n "${PORTHOLE_FIREFOX_PATH:-}" ] || has firefox || has firefox-esr || [ -d /Applications/Firefox.app ] ||
    system_install Firefox firefox-esr firefox "--cask firefox" ||
    system_install Firefox firefox firefox "--cask firefox" # Ubuntu has no firefox-esr.
}

# The tests open a window on a display of their own. Other systems have one anyway.
need_xvfb() { [ "$(uname)" != Linux ] || has Xvfb || system_install Xvfb xvfb xorg-x11-server-Xvfb ""; }

need_tesseract() { has tesseract || system_install Tesseract "tesseract-ocr tesseract-ocr-eng" tesseract tesseract; }

# The conformance suite needs Node 22 or later. Sets `new_node` to the system's, or to the one in Playwright's wheel.
need_new_node() {
  new_node=$(command -v node)
  if node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)'; then return; fi
  local folder=$root/node_modules/.cache/playwright-wheel
  new_node=$folder/playwright/driver/node
  if [ -x "$new_node" ]; then return; fi
  has_pip || system_install pip python3-pip python3-pip python
  say "Fetching a newer Node"
  python3 -m pip install --quiet --no-deps --only-binary=:all: --upgrade --target "$folder" playwright==1.64.1 >&2
}
