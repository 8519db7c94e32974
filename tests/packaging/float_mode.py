"""usage: float_mode.py LIBRARY

Checks that the host's floating-point mode cannot reach a result, on an x86-64 shared library built
with -O0 -g1 -fno-jump-tables. It follows every path from each exported function and each task. No
path may do arithmetic before float_mode_enter, or return without float_mode_leave.
"""
import linecache
import pathlib
import re
import subprocess
import sys
from typing import Iterator, NamedTuple

ROOT = pathlib.Path(__file__).resolve().parents[2]

# Moves, shuffles and bitwise operations are left out, since they ignore the mode.
ARITHMETIC = re.compile(r"v?(?:(?:add|sub|mul|div|sqrt|min|max|round|u?comi|cmp\w*)[sp][sd]|cvt\w+)")
C_MATHS = re.compile(r"(?:sqrt|floor|ceil|trunc|l*round|l*rint|fm(?:in|ax|od)|nextafter|exp2)f?")
TASK = re.compile(r"^(?:static )?void (\w+)\(uint32_t \w+, uint32_t worker, void \*\w+\) {", re.M)

# A call through a pointer could lead anywhere, so it needs the mode, unless the pointer has one of
# these names. They move bytes, free memory, fetch an integer key, or run a task.
PLAIN_POINTER = re.compile(r"\b(?:allocate|release|destroy|copy|write|read|close|leave_step|key_at|"
                           r"run|scheduler)\(|\bvisit\(log\b")


class Instruction(NamedTuple):
    operation: str
    target: int | str | None  # of a call or a jump: an address, or the name of an import
    following: int


class Outcome(NamedTuple):
    """Of a function that is called in the host's mode."""
    depths: frozenset[int]  # enters less leaves, on each path that returns
    fault: str | None  # the calls that lead to unguarded arithmetic


class Library:
    def __init__(self, path: str) -> None:
        self.folder = pathlib.Path(path).parent
        self.names: dict[int, str] = {}
        self.code: dict[int, Instruction] = {}
        self.outcomes: dict[int, Outcome] = {}
        listing = output_of("objdump", "-d", "-j", ".text", "--no-show-raw-insn", path)
        for address, name in re.findall(r"^([0-9a-f]+) <(.+)>:$", listing, re.M):
            self.names[int(address, 16)] = name
        addresses = {name: address for address, name in self.names.items()}
        lines = re.findall(r"^ +([0-9a-f]+):\t(?:notrack )?(\S+) *(?:([0-9a-f]+) <(.+)>$)?",
                           listing, re.M)
        for (address, operation, target, name), following in zip(lines, lines[1:] + lines[-1:]):
            if name.endswith("@plt"):
                to = addresses.get(name[:-4], name[:-4])
            else:
                to = int(target, 16) if target else None
            self.code[int(address, 16)] = Instruction(operation, to, int(following[0], 16))
        indirect = [address for address, (operation, to, _) in self.code.items()
                    if operation == "call" and to is None]
        places = output_of("addr2line", "-e", path, *map(hex, indirect)).splitlines()
        self.places = dict(zip(indirect, places))

    def outcome_of_pointer(self, address: int) -> Outcome:
        source, line = re.findall(r"(.+):(\d+)", self.places[address])[0]
        text = linecache.getline(str(self.folder / source), int(line)).strip()
        return Outcome(frozenset({0}), None if PLAIN_POINTER.search(text) else f"`{text}`")

    def outcome_of_call(self, target: int | str) -> Outcome:
        if isinstance(target, str):
            returns = target not in ("abort", "__stack_chk_fail")
            return Outcome(frozenset({0} if returns else ()),
                           target if C_MATHS.fullmatch(target) else None)
        if target not in self.outcomes:
            self.outcomes[target] = Outcome(frozenset({0}), None)  # for a recursive call
            self.outcomes[target] = self.follow(target)
        return self.outcomes[target]

    def follow(self, start: int) -> Outcome:
        name = self.names[start]
        if name in ("float_mode_enter", "float_mode_leave"):
            return Outcome(frozenset({1 if name.endswith("enter") else -1}), None)
        depths, fault = set(), None
        seen, pending = set(), [(start, 0)]
        while pending:
            address, depth = state = pending.pop()
            if state in seen or abs(depth) > 4:
                continue
            seen.add(state)
            operation, target, following = self.code[address]
            cause, changes = None, frozenset({0})
            if operation == "ret":
                depths.add(depth)
                continue
            if operation == "call":
                changes, cause = (self.outcome_of_pointer(address) if target is None
                                  else self.outcome_of_call(target))
            elif operation.startswith("j"):
                assert isinstance(target, int), f"{name} has a jump table"
                pending.append((target, depth))
            elif ARITHMETIC.fullmatch(operation):
                cause = operation
            if cause and depth <= 0:
                fault = fault or f"{name} -> {cause}"
            if operation not in ("jmp", "ud2"):
                pending += [(following, depth + change) for change in changes]
        return Outcome(frozenset(depths), fault)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def faults(library: Library, entries: set[str]) -> Iterator[str]:
    for address, name in library.names.items():
        if name in entries:
            depths, fault = library.outcome_of_call(address)
            if fault:
                yield f"in the host's floating-point mode: {fault}"
            if depths != {0}:
                yield f"{name} may return without the host's floating-point mode"


def main(path: str) -> None:
    library = Library(path)
    exported = set(re.findall(r" T (\w+)", output_of("nm", "-D", "--defined-only", path)))
    tasks = {name for folder in ("engine", "geometry", "broadphase")
             for source in (ROOT / folder).rglob("*.c") for name in TASK.findall(source.read_text())}
    assert tasks and "float_mode_enter" in library.names.values(), "the library is optimised"
    if found := list(faults(library, exported | tasks)):
        sys.exit("\n".join(found))
    print(f"ok: {len(exported)} calls and {len(tasks)} tasks keep out of the host's float mode")


if __name__ == "__main__":
    main(*sys.argv[1:])
