"""Checks that includes run one way: between modules, and between headers."""
import graphlib
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]

# What each module may include besides itself and the public headers.
USES = {
    "include": set(),
    "base": set(),
    "jobs": {"base"},
    "filters": {"base"},
    "geometry": {"base"},
    "narrowphase_stub": {"base", "geometry"},
    "broadphase": {"base", "jobs", "filters"},
    "engine": {"base", "jobs", "filters", "geometry", "narrowphase_stub", "broadphase"},
    "bench": set(),
    "examples": set(),
}
PRIVATE_DEPENDENCIES = re.compile(r"cglm/|stb_ds")


def included_by(path):
    """Yields each name that the file includes, with the project's file of that name or None."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
        places = (folder / name for folder in (path.parent, ROOT, ROOT / "include"))
        yield name, next((place.resolve() for place in places if place.is_file()), None)


def faults():
    graph = {}
    for module, uses in USES.items():
        for path in sorted((ROOT / module).rglob("*")):
            if path.suffix not in (".c", ".h", ".cpp", ".hpp", ".inl"):
                continue
            source = path.relative_to(ROOT)
            for name, found in included_by(path):
                if found:
                    target = found.relative_to(ROOT)
                    graph.setdefault(str(source), set()).add(str(target))
                    if target.parts[0] not in uses | {module, "include"}:
                        yield f"{source}: {module} may not include {name}"
                elif module == "include" and PRIVATE_DEPENDENCIES.search(name):
                    yield f"{source}: a public header may not include {name}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        yield "a cycle of includes: " + " <- ".join(cycle.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
