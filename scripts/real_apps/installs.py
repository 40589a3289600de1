"""Installs the applications, once, into the user's cache."""

import fcntl
import os
import re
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
    return cached(packages[0], lambda folder: unpack(folder, *packages))


def unpack(folder: Path, *packages: str) -> None:
    """A link to another package's file is made to lead to the system's copy, if there is one."""
    folder.mkdir()
    run(["apt-get", "download", *packages], cwd=folder)
    for archive in list(folder.glob("*.deb")):
        run(["dpkg", "--extract", archive, folder])
        archive.unlink()
    for link in [path for path in folder.rglob("*") if path.is_symlink() and not path.exists()]:
        target = os.path.normpath("/" / link.parent.relative_to(folder) / link.readlink())
        if os.path.exists(target):
            link.unlink()
            link.symlink_to(target)


def libraries_of(package: str, *prefixes: str) -> list[str]:
    """What it depends on, of the packages whose names start so. The others are web servers and installers."""

    def install(folder: Path) -> None:
        folder.mkdir()
        if not run(["apt-cache", "policy", package]):
            run(["bash", "-c", '. "$0"; apt_get update', ROOT / "scripts/setup.sh"])
        (folder / "depends").write_text(run(["apt-cache", "depends", "--important", package], env={"LC_ALL": "C"}))

    if not shutil.which("apt-cache"):
        raise SetupError(f"{package} comes from Debian, which needs apt.")
    # Kept, since apt takes a second to answer.
    names = re.findall(r"Depends: (\S+)", (cached(f"{package}-depends", install) / "depends").read_text())
    return sorted({name for name in names if name.startswith(prefixes)})


def replace_in(file: Path, old: str, new: str) -> None:
    """For a system path that Debian wrote into a package."""
    text = file.read_text()
    if old not in text:
        raise SetupError(f"{file} has no {old}. The jobs are written for Debian 12's version.")
    file.write_text(text.replace(old, new))
