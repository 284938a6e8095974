"""Set up an environment in .venv if need be, then open the tool or run the tests.

python run.py [what `edgeattnet review` takes]
python run.py test [what pytest takes]
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
REQUIRED_PYTHON = (3, 15)
_XCB = "cursor0 icccm4 image0 keysyms1 randr0 render-util0 shape0 xfixes0 xinerama0"
DEBIAN_PACKAGES = [
    *("libgl1", "libegl1", "libgl1-mesa-dri", "libglx-mesa0", "libglib2.0-0", "libdbus-1-3"),
    *("libfontconfig1", "fonts-dejavu-core", "libx11-xcb1", "libxkbcommon-x11-0"),
    *(f"libxcb-{name}" for name in _XCB.split()),
]


def install_system_packages(packages: "list[str]") -> None:
    """Qt's wheels need these on Debian and Ubuntu. Other systems come with them."""
    if not shutil.which("apt-get"):
        return
    plan = subprocess.run(
        ["apt-get", "--simulate", "--no-upgrade", "install", *packages], capture_output=True
    )
    if plan.returncode or b"\nInst " in plan.stdout:
        print("Installing Qt's system libraries.", flush=True)
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        subprocess.run([*apt, "update", "-qq"], check=True)
        subprocess.run([*apt, "install", "-qq", "--no-upgrade", *packages], check=True)


def environment_is_usable() -> bool:
    """Whether .venv has pip, and a Python that still starts and is new enough."""
    check = f"import sys, pip; sys.exit(sys.version_info < {REQUIRED_PYTHON})"
    if not PYTHON.exists():
        return False
    # Its Python is a link, which may by now lead to a newer one than its packages are for.
    return subprocess.run([PYTHON, "-c", check], capture_output=True).returncode == 0


def install(extras: str) -> None:
    if not environment_is_usable():
        print("Making a new .venv.", flush=True)
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp, pip = ENVIRONMENT / f"installed-{extras}", [PYTHON, "-m", "pip", "install", "--quiet"]
    if stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing into .venv, which takes a few minutes once.", flush=True)
    subprocess.run([*pip, "--editable", f"{ROOT}[{extras}]"], check=True)
    stamp.write_text(digest)


def main(arguments: "list[str]") -> int:
    if sys.version_info < REQUIRED_PYTHON:
        needed, found = (".".join(map(str, one[:2])) for one in (REQUIRED_PYTHON, sys.version_info))
        sys.exit(
            f"napari-edgeattnet needs Python {needed} or later, and this is {found}. "
            f"Install it, then run: python{needed} run.py"
        )
    is_testing = arguments[:1] == ["test"]
    install_system_packages(DEBIAN_PACKAGES + ["xvfb", "xauth"] * is_testing)
    install("qt,dev" if is_testing else "qt")
    if is_testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "napari_edgeattnet", "review", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"Set-up failed: {error}")
