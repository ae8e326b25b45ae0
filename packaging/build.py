#!/usr/bin/env python3
"""Builds the wheel and the archive for one platform, each with its checksum. Needs Rust and `pip install maturin`."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMPLETIONS = {"bash": "dimwiz.bash", "zsh": "_dimwiz", "fish": "dimwiz.fish", "powershell": "_dimwiz.ps1"}


def host_target() -> str:
    return subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()


def build_wheel(target: str, folder: Path) -> Path:
    maturin = [sys.executable, "-m", "maturin", "build", "--release", "--out", str(folder)]
    if target != host_target():
        maturin += ["--target", target]
    subprocess.run(maturin, cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


def extract_program(wheel: Path, folder: Path) -> Path:
    """The archive gets the very program that is in the wheel."""
    with zipfile.ZipFile(wheel) as contents:
        member = next(name for name in contents.namelist() if ".data/scripts/" in name)
        program = folder / Path(member).name
        program.write_bytes(contents.read(member))
    program.chmod(0o755)
    return program


def write_completions(command: list[str], folder: Path) -> None:
    folder.mkdir()
    for shell, name in COMPLETIONS.items():
        (folder / name).write_bytes(subprocess.check_output([*command, "completions", shell]))


def build_archive(wheel: Path, target: str, runner: list[str], work: Path) -> Path:
    version = wheel.name.split("-")[1]
    folder = work / f"dimwiz-{version}-{target}"
    folder.mkdir()
    program = extract_program(wheel, folder)
    write_completions([*runner, str(program)], folder / "completions")
    for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md"):
        shutil.copy(ROOT / name, folder)
    for name in ("docs", "assets/screenshots"):
        shutil.copytree(ROOT / name, folder / name)
    form = "zip" if "windows" in target else "gztar"
    return Path(shutil.make_archive(str(folder), form, root_dir=work, base_dir=folder.name))


def deliver(package: Path, out: Path) -> None:
    shutil.copy(package, out)
    digest = hashlib.sha256(package.read_bytes()).hexdigest()
    # As bytes, because `sha256sum --check` takes a carriage return for a part of the name.
    (out / f"{package.name}.sha256").write_bytes(f"{digest}  {package.name}\n".encode())
    print(out / package.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default=host_target(), help="a Rust target (default: this machine's)")
    parser.add_argument("--runner", default="", help="what runs that target's programs here, such as wine")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder for the packages (default: dist)")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        wheel = build_wheel(arguments.target, Path(work))
        deliver(wheel, arguments.out)
        deliver(build_archive(wheel, arguments.target, arguments.runner.split(), Path(work)), arguments.out)


if __name__ == "__main__":
    main()
