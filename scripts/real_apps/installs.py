"""Installs the applications, once, into the user's cache."""

import fcntl
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from .processes import SetupError, run

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "porthole-apps"


def cached(name: str, install: Callable[[Path], object]) -> Path:
    folder = CACHE / name
    # Environments hold their own path, so they cannot be made elsewhere and moved in when whole.
    whole = folder / ".installed"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        # Every checkout shares the cache.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not whole.exists():
            print(f"==> Installing {name} into {CACHE}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            whole.touch()
    return folder


def from_conda_forge(package: str, version: str) -> Path:
    """Returns the folder of its programs."""

    def install(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise SetupError(f"{package} comes from conda-forge, which needs micromamba on PATH.")
        run(["micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", f"{package}={version}"])

    return cached(f"{package}-{version}", install) / "bin"


def from_pypi(package: str, version: str) -> Path:
    """Returns the folder of its programs, which has its `python` too."""

    def install(folder: Path) -> None:
        run([sys.executable, "-m", "venv", folder])
        run([folder / "bin/pip", "install", f"{package}=={version}"])

    return cached(f"{package}-{version}", install) / "bin"


def from_debian(*packages: str) -> None:
    """Installs them on the system, which needs root or sudo."""
    if not shutil.which("apt-get"):
        raise SetupError(f"{', '.join(packages)} come from Debian, which needs apt-get.")
    installed = run(["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n"]).splitlines()
    if missing := " ".join(package for package in packages if f"installed {package}" not in installed):
        print(f"==> Installing {missing}", file=sys.stderr)
        run(["bash", "-c", '. "$0"; system_install "$1" "$1"', ROOT / "scripts/setup.sh", missing])


def unpacked_from_debian(*packages: str) -> Path:
    """Only their files, without the services that they would bring. Returns what stands for `/`."""

    def install(folder: Path) -> None:
        folder.mkdir()
        run(["apt-get", "download", *packages], cwd=folder)
        for archive in list(folder.glob("*.deb")):
            run(["dpkg", "--extract", archive, folder])
            archive.unlink()

    return cached(packages[0], install)
