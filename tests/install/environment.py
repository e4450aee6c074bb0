"""A new environment that holds the built wheel and its required packages, and nothing else."""

import contextlib
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx2
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PATIENCE = 600
"""For a command that may have to compile on a busy machine."""
LIKE_WINDOWS = """
import os, signal, warnings
for module, names in (
    (os, "fork forkpty killpg setsid setpgid getpgid sched_getaffinity mkfifo nice symlink"),
    (signal, "SIGKILL SIGHUP SIGALRM SIGUSR1 SIGCHLD SIGPIPE alarm setitimer pause pthread_kill"),
):
    for name in names.split():
        vars(module).pop(name, None)
warnings.filterwarnings("ignore", category=EncodingWarning)
warnings.filterwarnings("error", category=EncodingWarning, module="ruleshift")
"""
"""Runs as each process starts. For all other POSIX-only names, mypy checks as if on Windows."""


def required_packages(distribution, extras=()):
    for requirement in map(Requirement, distribution.requires or ()):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield (package := importlib.metadata.distribution(requirement.name))
            yield from required_packages(package, requirement.extras)


def build_wheel(folder):
    """From the source archive, so that a file that either of them lacks is noticed."""
    python("hatchling", "build", "--target", "sdist", "--directory", folder, cwd=ROOT)
    [archive] = folder.glob("*.tar.gz")
    shutil.unpack_archive(archive, folder, filter="data")
    [source] = folder.glob("ruleshift-*/")
    python("hatchling", "build", "--target", "wheel", "--directory", folder, cwd=source)
    return next(folder.glob("*.whl"))


def python(*arguments, cwd=None):
    subprocess.run([sys.executable, "-m", *arguments], cwd=cwd, check=True, env=own_variables())


def own_variables():
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


class Environment:
    def __init__(self, folder, wheel):
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.scripts, self.packages = Path(paths["scripts"]), Path(paths["purelib"])
        python("pip", "--python", folder, "install", "--quiet", "--no-index", "--no-deps", wheel)
        [installed] = importlib.metadata.distributions(path=[str(self.packages)])
        # Links to this environment's own copies spare a download of PyTorch.
        for package in {each.name: each for each in required_packages(installed)}.values():
            for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                with contextlib.suppress(FileExistsError):
                    (self.packages / name).symlink_to(package.locate_file(name))
        (self.packages / "sitecustomize.py").write_text(LIKE_WINDOWS)

    def contents(self):
        return {path: path.stat().st_mtime_ns for path in (self.packages / "ruleshift").rglob("*")}

    def start(self, program, *arguments):
        """Its console has Windows' Western code page."""
        variables = {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [self.scripts / program, *arguments]
        return subprocess.Popen(
            command, env=own_variables() | variables, encoding="cp1252", **pipes
        )

    def run(self, *command, status=0, typed=""):
        """What it prints, on both streams."""
        with self.start(*command) as process:
            try:
                printed = "".join(process.communicate(typed, PATIENCE))
            finally:
                process.kill()
        assert process.returncode == status and "Traceback" not in printed, printed
        return printed

    @contextlib.contextmanager
    def serving(self, *command):
        """A client of the server that this `play` command starts."""
        with self.start(*command, "--no-browser", "--port", "0", "--json") as process:
            try:
                line = process.stdout.readline()
                assert line, process.stderr.read()
                url = json.loads(line)["url"]
                with httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
                    yield client
            finally:
                process.kill()
