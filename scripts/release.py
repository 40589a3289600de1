#!/usr/bin/env python3
"""Builds, for this platform, the wheel, an archive and an .mcpb bundle. None of them needs npm or Node to run.

It needs maturin and npm. Arguments that it does not know go to `maturin build`.
"""

import argparse
import hashlib
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = "porthole.exe" if sys.platform == "win32" else "porthole"
PINS = (ROOT / "src/packages/pins.rs").read_text()
# pyproject.toml puts this folder into the wheel.
LIBRARIES = ROOT / "python/porthole/packages"
PACKS = {
    "extract": "Tables, lists, articles and metadata",
    "capture": "Screenshots and PDFs",
    "network": "The request log, mocks and HAR files",
    "storage": "Cookies, storage and saved logins",
    "files": "Downloads, uploads and the clipboard (needs acting)",
    "diagnostics": "The console, page errors and scripts",
    "workflows": "Saved workflows and monitors",
    "accessibility": "Accessibility audits",
}


def cargo_package() -> dict[str, str]:
    output = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=ROOT)
    package: dict[str, str] = json.loads(output)["packages"][0]
    return package


def check_pin(package: Path) -> None:
    if hashlib.sha256(package.read_bytes()).hexdigest() not in PINS:
        sys.exit(f"{package.name} does not have a pinned SHA-256")


def fetch_libraries() -> None:
    """pdf.js and axe-core stay in npm's tarballs, which hold their licences and which the binary checks again."""
    shutil.rmtree(LIBRARIES, ignore_errors=True)
    LIBRARIES.mkdir()
    npm = shutil.which("npm") or sys.exit("npm is not on PATH")
    for name, version in re.findall(r'Library \{\s*name: "([^"]+)",\s*version: "([^"]+)"', PINS):
        subprocess.check_output([npm, "pack", f"{name}@{version}", "--ignore-scripts", "--silent"], cwd=LIBRARIES)
        check_pin(LIBRARIES / f"{name}-{version}.tgz")


def build_wheel(out: Path, scratch: Path, maturin_arguments: list[str]) -> Path:
    """Returns the wheel's binary, so that all three packages have the same one."""
    build = [sys.executable, "-m", "maturin", "build", "--release", "--out", str(scratch), *maturin_arguments]
    subprocess.run(build, cwd=ROOT, check=True)
    wheel = shutil.copy(next(scratch.glob("porthole_mcp-*.whl")), out)
    print(wheel)
    with zipfile.ZipFile(wheel) as archive:
        entry = next(name for name in archive.namelist() if name.endswith(f".data/scripts/{BINARY}"))
        return Path(archive.extract(entry, scratch))


def unpack_driver(into: Path, scratch: Path) -> None:
    """Takes Node and the driver from Playwright's wheel, checked against the binary's own pins."""
    version = re.findall(r'pub const VERSION: &str = "([^"]+)"', PINS)[0]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*download, "--dest", str(scratch), f"playwright=={version}"], check=True)
    wheel = next(scratch.glob("playwright-*.whl"))
    check_pin(wheel)
    with zipfile.ZipFile(wheel) as archive:
        for entry in archive.infolist():
            if entry.filename.startswith("playwright/driver/"):
                Path(archive.extract(entry, scratch)).chmod(entry.external_attr >> 16 & 0o777 or 0o644)
    shutil.move(scratch / "playwright/driver", into)


def launch() -> dict[str, object]:
    """Claude Desktop may unpack a bundle without its execute bits, so a shell gives them back."""
    binary = "${__dirname}/" + BINARY
    if sys.platform == "win32":
        return {"command": binary, "args": []}
    return {"command": "/bin/sh", "args": ["-c", 'chmod +x "$0" "$1"; exec "$0"', binary, "${__dirname}/driver/node"]}


def manifest(package: dict[str, str]) -> dict[str, object]:
    switches = {
        "allow_acting": ("Allow acting", "Let the agent click and type. Sending, paying and deleting still ask you."),
        "control_page": (
            "Control page",
            "Answer approvals on a local page, if no prompt appears here. Its address is in this extension's log.",
        ),
    }
    switches |= {f"pack_{name}": (f"Pack: {name}", about) for name, about in PACKS.items()}
    return {
        "manifest_version": "0.3",
        "name": "porthole",
        "display_name": "Porthole",
        "version": package["version"],
        "description": package["description"],
        "author": {"name": "The Porthole maintainers"},
        "license": package["license"],
        "server": {
            "type": "binary",
            "entry_point": BINARY,
            "mcp_config": {
                **launch(),
                "env": {f"PORTHOLE_{key.upper()}": "${user_config." + key + "}" for key in switches},
            },
        },
        "tools_generated": True,
        "compatibility": {"platforms": [sys.platform]},
        "user_config": {
            key: {"type": "boolean", "title": title, "description": about, "default": False, "required": False}
            for key, (title, about) in switches.items()
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist", help="the folder to write to")
    parser.add_argument("--binary", type=Path, help="make only the archive and the bundle, of this binary")
    arguments, maturin_arguments = parser.parse_known_args()
    package = cargo_package()
    arguments.out.mkdir(parents=True, exist_ok=True)
    fetch_libraries()
    name = f"porthole-{package['version']}-{sys.platform}-{platform.machine().lower()}"
    base = str(arguments.out.resolve() / name)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / name
        folder.mkdir()
        shutil.copy(arguments.binary or build_wheel(arguments.out, Path(temporary), maturin_arguments), folder / BINARY)
        (folder / BINARY).chmod(0o755)
        shutil.copytree(LIBRARIES, folder / "packages")
        for document in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"]:
            shutil.copy(ROOT / document, folder)
        unpack_driver(folder / "driver", Path(temporary))
        print(shutil.make_archive(base, "zip" if sys.platform == "win32" else "gztar", temporary, name))
        (folder / "manifest.json").write_text(json.dumps(manifest(package), indent=2) + "\n")
        # Files only: the bundle format's own unpacker fails on an entry for a folder.
        with zipfile.ZipFile(f"{base}.mcpb", "w", zipfile.ZIP_DEFLATED) as bundle:
            for file in sorted(path for path in folder.rglob("*") if path.is_file()):
                bundle.write(file, file.relative_to(folder))
        print(f"{base}.mcpb")


if __name__ == "__main__":
    main()
