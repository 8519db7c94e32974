"""usage: run.py [--build FOLDER] [WORD...]

Breaks one line of the library at a time, as mutations.txt lists them, and expects a test to fail.
Words choose the mutations whose entries hold one of them. The sources are never written to: a
broken copy is compiled alone, and linked into each suite ahead of the library.
"""
import argparse
import json
import pathlib
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MOST_CPU_SECONDS = 20  # for one test; a broken loop may never end


class Mutation(NamedTuple):
    suites: list[str]
    source: str
    old: str
    new: str


def read_mutations() -> Iterator[Mutation]:
    suites, source, old = [], "", ""
    for line in (HERE / "mutations.txt").read_text(encoding="utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if mark == "suites":
            suites = text.split()
        elif mark == "file":
            source = text
        elif mark == "-":
            old = text
        elif mark == "+":
            yield Mutation(suites, source, old, text)


def limit_cpu() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Build:
    def __init__(self, folder: pathlib.Path, scratch: pathlib.Path) -> None:
        self.folder, self.scratch = folder, scratch
        entries = json.loads((folder / "compile_commands.json").read_text(encoding="utf-8"))
        self.compiles = {entry["file"]: shlex.split(entry["command"]) for entry in entries}
        self.links: dict[str, list[str]] = {}

    def prepare(self, suite: str) -> None:
        """Builds a suite, and makes sure that it passes as things are."""
        target = f"test_{suite}"
        subprocess.run(["ninja", "--quiet", target], cwd=self.folder, check=True)
        listing = subprocess.check_output(["ninja", "-t", "commands", target], cwd=self.folder,
                                          text=True)
        link = shlex.split(listing.splitlines()[-1].split("&&")[1])
        link[link.index("-o") + 1] = str(self.scratch / "suite")
        self.links[suite] = link
        if not self.passes(suite, []):
            sys.exit(f"the suite {suite} fails with nothing broken")

    def passes(self, suite: str, objects: list[str]) -> bool:
        linker, *arguments = self.links[suite]
        subprocess.run([linker, *objects, *arguments], cwd=self.folder, check=True)
        return subprocess.run([self.scratch / "suite", "-j1", "--fail-fast"], cwd=self.folder,
                              capture_output=True, preexec_fn=limit_cpu).returncode == 0

    def judge(self, mutation: Mutation) -> str:
        text = (ROOT / mutation.source).read_text(encoding="utf-8")
        if text.count(mutation.old) != 1:
            return "STALE"
        broken, output = self.scratch / "broken.c", str(self.scratch / "broken.o")
        broken.write_text(text.replace(mutation.old, mutation.new), encoding="utf-8")
        command = self.compiles[str(ROOT / mutation.source)]
        flags = command[:command.index("-o")]
        subprocess.run([*flags, "-O1", "-w", "-o", output, "-c", broken], cwd=self.folder,
                       check=True)
        failing = (suite for suite in mutation.suites if not self.passes(suite, [output]))
        return next(failing, "SURVIVED")


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default=ROOT / "build" / "release")
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    chosen = [mutation for mutation in read_mutations()
              if not options.words or any(word in " ".join(mutation[1:]) for word in options.words)]
    caught = 0
    with tempfile.TemporaryDirectory() as scratch:
        build = Build(options.build.resolve(), pathlib.Path(scratch))
        for suite in sorted({suite for mutation in chosen for suite in mutation.suites}):
            build.prepare(suite)
        for mutation in chosen:
            verdict = build.judge(mutation)
            caught += verdict in mutation.suites
            print(f"{verdict:10} {mutation.source}: {mutation.old}", flush=True)
    print(f"{caught} of {len(chosen)} were caught")
    return 0 if chosen and caught == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
