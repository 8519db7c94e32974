"""Checks that the folders use each other one way.

With no argument it reads the includes. Given nm and the library's object files it reads the calls,
which also finds a function that is declared in a low folder and defined in a high one.
"""
import collections
import graphlib
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator

ROOT = pathlib.Path(__file__).resolve().parents[2]
SOURCE_SUFFIXES = (".c", ".h", ".cpp", ".hpp", ".inl")
MOST_FILES_IN_A_FOLDER = 36

# What each folder of the library may use, besides whatever those may use.
USES = {
    "include/sluice": [],
    "base/platform": ["include/sluice"],
    "base": ["base/platform"],
    "jobs": ["base"],
    "filters": ["base"],
    "broadphase": ["jobs", "filters"],
    "broadphase/search": ["broadphase"],
    "broadphase/query": ["broadphase"],
    "geometry/core": ["jobs"],
    "geometry/primitives": ["geometry/core"],
    "geometry/convex": ["geometry/primitives"],
    "geometry/manifold": ["geometry/convex"],
    "geometry/triangles": ["geometry/core"],
    "geometry/surface": ["geometry/manifold", "geometry/triangles"],
    "geometry/compound": ["geometry/surface"],
    "geometry/tessellate": ["geometry/compound"],
    "geometry/mass": ["geometry/tessellate"],
    "geometry/cooked": ["geometry/compound"],
    "geometry": ["geometry/mass", "geometry/cooked"],
    "narrowphase_stub": ["geometry"],
    "engine/bodies": ["broadphase", "narrowphase_stub"],
    "engine/write": ["engine/bodies"],
    "engine/pairs": ["engine/write", "broadphase/search"],
    "engine/contacts": ["engine/pairs"],
    "engine/query": ["engine/bodies", "broadphase/query"],
    "engine/character": ["engine/query"],
    "engine": ["engine/contacts", "engine/character"],
    "engine/snapshot": ["engine"],
    "engine/record": ["engine/snapshot"],
    "engine/transfer": ["engine/record"],
    "engine/profile": ["engine/record"],
    "engine/diagnose": ["engine/profile"],
}
LIBRARY = {folder.split("/")[0] for folder in USES}
# These use the public headers, and nothing else of the library.
CLIENTS = {"bench", "examples", "tools"}
PRIVATE_DEPENDENCIES = re.compile(r"cglm/|stb_ds")


def may_use(folder: str, other: str) -> bool:
    return folder == other or any(may_use(used, other) for used in USES.get(folder, []))


def folder_of(path: pathlib.PurePath) -> str:
    return path.parent.as_posix()


def sources() -> Iterator[pathlib.Path]:
    for top in sorted(LIBRARY | CLIENTS):
        for path in sorted((ROOT / top).rglob("*")):
            if path.suffix in SOURCE_SUFFIXES:
                yield path.relative_to(ROOT)


def included_by(source: pathlib.Path) -> Iterator[tuple[str, pathlib.Path | None]]:
    """Yields each name that the file includes, with the project's file of that name or None."""
    text = (ROOT / source).read_text(encoding="utf-8")
    for mark, name in re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', text, re.MULTILINE):
        folders = [ROOT / source.parent] * (mark == '"') + [ROOT, ROOT / "include"]
        found = [folder / name for folder in folders if (folder / name).is_file()]
        yield name, found[0].resolve().relative_to(ROOT) if found else None


def may_include(source: pathlib.Path, target: pathlib.Path) -> bool:
    if source.parts[0] in CLIENTS:
        return target.parts[0] in CLIENTS | {"include"}
    return may_use(folder_of(source), folder_of(target))


def include_faults() -> Iterator[str]:
    graph = collections.defaultdict(set)
    for source in sources():
        for name, target in included_by(source):
            if target:
                graph[str(source)].add(str(target))
                if not may_include(source, target):
                    yield f"{source}: {folder_of(source)} may not include {name}"
            elif source.parts[0] == "include" and PRIVATE_DEPENDENCIES.search(name):
                yield f"{source}: a public header may not include {name}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        yield "a cycle of includes: " + " <- ".join(cycle.args[1])


def folder_faults() -> Iterator[str]:
    for folder, count in collections.Counter(map(folder_of, sources())).items():
        if folder.split("/")[0] in LIBRARY and folder not in USES:
            yield f"{folder}: is not listed in {pathlib.Path(__file__).name}"
        if count > MOST_FILES_IN_A_FOLDER:
            yield f"{folder}: holds {count} files; split it"


def call_faults(nm: str, objects: list[str]) -> Iterator[str]:
    listing = subprocess.run([nm, "-APg", *objects], check=True, capture_output=True, text=True)
    homes, uses = {}, []
    # CMake keeps an object under TARGET.dir, at its source's path.
    for path, symbol, kind in re.findall(r"sluice\.dir/(.+?): (\S+) (\w)", listing.stdout):
        source = pathlib.PurePosixPath(path).with_suffix("")
        if kind == "U":
            uses.append((source, symbol))
        elif "slc_" in symbol:
            homes[symbol] = source
    uses = [(source, symbol) for source, symbol in uses if symbol in homes]
    if not uses:
        yield "the object files make no calls to each other"
    for source, symbol in uses:
        if not may_use(folder_of(source), folder_of(homes[symbol])):
            yield f"{source}: may not use {symbol}, which is in {homes[symbol]}"


if __name__ == "__main__":
    if len(sys.argv) > 1:
        faults = [*call_faults(sys.argv[1], sys.argv[2].split(";"))]
    else:
        faults = [*folder_faults(), *include_faults()]
    sys.exit("\n".join(faults) or None)
