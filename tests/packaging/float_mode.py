"""usage: float_mode.py LIBRARY

Proves, on an unoptimised x86-64 shared library, that the host's floating-point mode cannot reach a
result. It follows every path from each exported function and each task. No path may do arithmetic
before float_mode_enter, or return without float_mode_leave.
"""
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

# A call through a pointer could lead anywhere, so it needs the mode, except in these. They call
# the host, or code that only writes bytes and frees memory.
CALLS_NO_ARITHMETIC = {
    "slc_heap_allocate", "slc_heap_release", "slc_jobs_run", "slc_shape_release",
}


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

    def outcome_of_call(self, caller: str, target: int | str | None) -> Outcome:
        if target is None:
            return Outcome(frozenset({0}), None if caller in CALLS_NO_ARITHMETIC else "a pointer")
        if isinstance(target, str):
            returns = target not in ("abort", "__stack_chk_fail")
            return Outcome(frozenset({0} if returns else ()), target if C_MATHS.fullmatch(target) else None)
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
                changes, cause = self.outcome_of_call(name, target)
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
            depths, fault = library.outcome_of_call(name, address)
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
