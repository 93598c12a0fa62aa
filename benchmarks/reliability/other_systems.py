"""Install the package for Arm Linux or Windows, use it, and compare its trees with this machine's.

    python -m benchmarks.reliability.other_systems DATA arm|windows WORK [--model NAME]

Run it on x86-64 Linux with micromamba, which fetches the other system's Python from conda-forge
into the folder WORK. Arm needs Debian's qemu-user and libc6-arm64-cross, and Windows its wine and
binutils-mingw-w64-x86-64.
Emulation shows that the wheels install and what they compute, but nothing about speed.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import treewright
from benchmarks.common import command_line, published_trees

PROJECT = Path(__file__).resolve().parents[2]
PYTHON = "3.11"


def qemu(prefix: Path) -> list[str]:
    # ONNX Runtime crashes on an x86 /proc/cpuinfo. qemu looks for every file under -L first.
    root = prefix / "root"
    if not root.exists():
        (root / "proc").mkdir(parents=True)
        (root / "lib").symlink_to("/usr/aarch64-linux-gnu/lib")
    cortex_a72 = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd08\n"
    cores = (f"processor\t: {number}\n{cortex_a72}\n" for number in range(os.cpu_count() or 1))
    (root / "proc" / "cpuinfo").write_text("".join(cores))
    return ["qemu-aarch64", "-cpu", "cortex-a72", "-L", str(root)]


def wine(prefix: Path) -> list[str]:
    # Wine 8 lacks the source of random numbers that Rust libraries use; an older one will do.
    exports = prefix / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", exports.with_suffix(".dll")]
    subprocess.run([*link, exports], check=True)
    # NumPy needs Microsoft's C library, which comes with this Python, in place of Wine's.
    command = ["env", f"WINEPREFIX={prefix}-wine", "WINEDEBUG=-all"]
    subprocess.run([*command, "wine", "winecfg", "-v", "win10"], check=True)
    return [*command, "WINEDLLOVERRIDES=ucrtbase=n,b;winedbg.exe=d", "wine"]


class System(NamedTuple):
    conda: list[str]
    pip: list[str]
    site_packages: str
    emulator: Callable[[Path], list[str]]
    """Prepares the installed folder, and gives the command that runs its programs."""
    python: str


SYSTEMS = {
    "arm": System(
        conda=["--platform=linux-aarch64", "libstdcxx"],
        pip=[f"--platform=manylinux{glibc}_aarch64" for glibc in ("2014", "_2_27", "_2_28")],
        site_packages=f"lib/python{PYTHON}/site-packages",
        emulator=qemu,
        python="bin/python",
    ),
    "windows": System(
        conda=["--platform=win-64"],
        pip=["--platform=win_amd64", "colorama"],  # pip judges tqdm's needs by this machine.
        site_packages="Lib/site-packages",
        emulator=wine,
        python="python.exe",
    ),
}


def install(system: System, prefix: Path) -> None:
    if not prefix.exists():
        create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, f"python={PYTHON}", *system.conda], check=True)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--upgrade", "--no-compile"]
    pip += ["--only-binary=:all:", "--python-version", PYTHON]
    subprocess.run(
        [*pip, "--target", prefix / system.site_packages, *system.pip, PROJECT], check=True
    )


def main() -> None:
    options = command_line(__doc__)
    options.add_argument("system", choices=SYSTEMS)
    options.add_argument("work", type=Path)
    options.add_argument("--model", default="en-mini")
    options.add_argument("--sentences", type=int, default=40)
    arguments = options.parse_args()
    system, work = SYSTEMS[arguments.system], arguments.work.resolve()
    prefix = work / arguments.system
    work.mkdir(parents=True, exist_ok=True)
    install(system, prefix)

    chosen = published_trees(arguments.data, "masc", "dev")[::20][: arguments.sentences]
    (work / "gold.mrg").write_text("".join(f"{tree}\n" for tree in chosen), encoding="utf-8")
    parse = ["-m", "treewright", "parse", "gold.mrg", "--model", arguments.model, "-o"]
    subprocess.run([sys.executable, *parse, "here.mrg"], cwd=work, check=True)

    # A cache of its own, so that the other system builds the graphs too.
    environment = os.environ | {"TREEWRIGHT_CACHE": f"{arguments.system}-cache"}
    emulator = system.emulator(prefix)

    def emulate(*words: str | Path) -> None:
        command = [*emulator, prefix / system.python, "-I", *words]
        # Python under Wine starts only if its standard streams are pipes or a terminal.
        done = subprocess.run(command, cwd=work, env=environment, input=b"", capture_output=True)
        print((done.stdout + done.stderr).decode(errors="replace"), end="", flush=True)
        done.check_returncode()

    emulate(*parse, "there.mrg")
    here, there = (list(treewright.read_trees(work / name)) for name in ("here.mrg", "there.mrg"))
    same = sum(ours == theirs for ours, theirs in zip(here, there, strict=True))
    print(f"{same} of {len(here)} trees equal this machine's", flush=True)
    if arguments.system == "windows":  # Under qemu-user, a program cannot start others.
        emulate(PROJECT / ".ci" / "plain_install.py")


if __name__ == "__main__":
    main()
