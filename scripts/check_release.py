#!/usr/bin/env python3
"""Installs each package that release.py made, without npm or Node on PATH, and has it read a PDF and run axe."""

import argparse
import functools
import http.server
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORDS = "Packed with its reader"
PDF = f"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 400 100] /Contents 4 0 R
  /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length 50>> stream
BT /F 12 Tf 20 50 Td ({WORDS}) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF
"""


def install(package: Path, folder: Path) -> Path:
    """Returns the command. For a wheel it is the one that `uvx porthole-mcp` runs."""
    suffix = ".exe" if sys.platform == "win32" else ""
    if package.suffix == ".whl":
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        scripts = folder / ("Scripts" if sys.platform == "win32" else "bin")
        subprocess.run([scripts / "pip", "install", "--quiet", "--no-compile", package], check=True)
        return scripts / f"porthole-mcp{suffix}"
    shutil.unpack_archive(package, folder, "zip" if package.suffix == ".mcpb" else None)
    binary = next(file for file in folder.rglob(f"porthole{suffix}") if file.is_file())
    if package.suffix == ".mcpb":
        # As the bundle's manifest does.
        for program in [binary, binary.parent / f"driver/node{suffix}"]:
            program.chmod(0o755)
    return binary


def without_node(folder: Path, stand_in: Path) -> Path:
    """The folder may be /usr/bin, whose other programs a browser's start script needs."""
    hidden = ["node", "nodejs", "npm", "npx"]
    if not any(shutil.which(name, path=folder) for name in hidden):
        return folder
    stand_in.mkdir()
    for program in folder.iterdir() if sys.platform != "win32" else []:
        if program.name not in hidden:
            (stand_in / program.name).symlink_to(program)
    return stand_in


def environment(home: Path) -> dict[str, str]:
    """No npm, no Node, nothing cached, and the installed browser."""
    path = [str(without_node(Path(folder), home / f"bin{at}")) for at, folder in enumerate(os.get_exec_path())]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    settings = {"PORTHOLE_STATE_DIR": str(home / "state"), "PORTHOLE_AUTO_INSTALL": "off"}
    return inherited | settings | {"PATH": os.pathsep.join(path), "HOME": str(home)}


def check(package: Path, site: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        home = Path(temporary)
        binary = install(package, home / "installed")
        report = home / "files/report.pdf"
        report.parent.mkdir()
        report.write_bytes(PDF.encode())
        run = functools.partial(subprocess.run, cwd=home, env=environment(home), capture_output=True, encoding="utf-8")
        steps = [
            (["start", "--packs", "accessibility", "--allowed-roots", str(home / "files")], ""),
            (["open", f"{site}/page.html"], "Report"),
            (["call", "get_accessibility"], "image-alt"),
            # A saved one, since not every browser has a viewer.
            (["call", "get_text", f"file={report}"], WORDS),
        ]
        try:
            for arguments, wanted in steps:
                done = run([binary, *arguments])
                if done.returncode != 0 or wanted not in done.stdout:
                    sys.exit(f"{package.name}: porthole {' '.join(arguments)}\n{done.stdout}{done.stderr}")
        finally:
            run([binary, "stop"])
        if fetched := [*home.rglob("porthole/driver-*"), *home.rglob("porthole/*.tgz")]:
            sys.exit(f"{package.name} had to fetch {fetched[0].name}")
    print(f"{package.name} read a PDF and ran axe")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "target/dist", help="where the packages are")
    packages = sorted(parser.parse_args().folder.resolve().glob("porthole*")) or sys.exit("There are no packages.")
    with tempfile.TemporaryDirectory() as pages:
        Path(pages, "page.html").write_text("<!doctype html><h1>Report</h1><img src=data:, width=9 height=9>")
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=pages)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            for package in packages:
                check(package, f"http://127.0.0.1:{server.server_port}")
            server.shutdown()


if __name__ == "__main__":
    main()
