#!/usr/bin/env python3
"""Builds, for this platform, an archive with the driver beside the binary and an .mcpb bundle."""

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


def cargo_metadata() -> tuple[dict[str, str], Path]:
    output = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=ROOT)
    metadata = json.loads(output)
    return metadata["packages"][0], Path(metadata["target_directory"])


def unpack_driver(into: Path, scratch: Path) -> None:
    """Takes Node and the driver from Playwright's wheel, checked against the binary's own pins."""
    pins = (ROOT / "src/driver/pins.rs").read_text()
    version = re.findall(r'pub const VERSION: &str = "([^"]+)"', pins)[0]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*download, "--dest", str(scratch), f"playwright=={version}"], check=True)
    wheel = next(scratch.glob("playwright-*.whl"))
    if hashlib.sha256(wheel.read_bytes()).hexdigest() not in pins:
        sys.exit(f"{wheel.name} does not have a pinned SHA-256")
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
    parser.add_argument("--binary", type=Path, help="package this binary instead of building one")
    arguments = parser.parse_args()
    package, target = cargo_metadata()
    if not arguments.binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    name = f"porthole-{package['version']}-{sys.platform}-{platform.machine().lower()}"
    base = str(arguments.out.resolve() / name)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / name
        folder.mkdir()
        shutil.copy(arguments.binary or target / "release" / BINARY, folder / BINARY)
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
