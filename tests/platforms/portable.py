"""Refuses what ties code to one compiler, CPU or system, outside base/platform.

clang-cl accepts GNU extensions that MSVC does not, so building with it would not find these.
Extensions of the grammar are left to -Wpedantic, and operators on vector types to the build for an
unknown CPU, in which they are structs.
"""
import pathlib
import re
import sys
from typing import Iterator

ROOT = pathlib.Path(__file__).resolve().parents[2]
LIBRARY = ("include", "base", "jobs", "filters", "broadphase", "geometry", "narrowphase_stub",
           "engine")
# Built by every compiler too, but free to use what their own dependencies need.
CLIENTS = ("tests", "examples")
EXEMPT = ("base/platform/", "tests/support/host.c", "tests/support/substitute/", "tests/fuzz/",
          "tests/differential/", "examples/tracy/", "examples/openmp/")
# How a function is exported is the one thing that a public header must ask the compiler.
EXPORT_LINE = re.compile(r"SLC_(BUILDING_)?SHARED|#define SLC_API")

STANDARD_HEADERS = {"assert.h", "ctype.h", "errno.h", "float.h", "inttypes.h", "limits.h", "math.h",
                    "stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h",
                    "string.h"}
DEPENDENCY = re.compile(r"sluice/|cglm/|stb_ds\.h")

EVERYWHERE = {
    r"\b__(?!(?:VA_ARGS__|FILE__|LINE__|func__|cplusplus)\b)\w+|\b(?:asm|typeof|alloca)\s*\(":
        "is a compiler's extension",
    r"\b(?:_WIN32|_WIN64|_MSC_VER|_M_[A-Z]\w*|SLC_(?:CPU|OS|PATH)_\w+)\b": "tests the platform",
    r"\b(?:_mm\d*_\w+|wasm_[fiuv]\d\w+|v\w+q_[fsu]\d+)\s*\(": "is an intrinsic",
    r"\b(?:max_align_t|aligned_alloc|ssize_t)\b|\[\s*(?:static|restrict|const)\b": "is not in MSVC",
    r"\b_Atomic\s*\(?\s*struct\s+\w+\s*[^\s\w*]": "may take a lock, which MSVC cannot",
}
IN_LIBRARY = {
    r"#\s*pragma\b|\b_Pragma\b": "is particular to a compiler",
    r"(?<!long )\blong\b(?! long)": "has a size that differs between systems",
    r"\batomic_thread_fence\b": "is misread by ThreadSanitizer",
}
IN_RESULTS = {
    r"(?<![\w.>])(?:a?(?:sin|cos|tan)h?|atan2|exp2?|log(?:2|10)?|pow|cbrt|hypot|fma)f?\(":
        "is not exact, so its bits differ between C libraries",
}


def code_lines(path: pathlib.Path) -> list[str]:
    """The file's lines, with comments and strings blanked."""
    text = re.sub(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
                  lambda found: "\n" * found[0].count("\n") or " ", path.read_text(), flags=re.S)
    return text.split("\n")


def faults_of_line(line: str, name: str) -> Iterator[str]:
    in_library = name.split("/")[0] in LIBRARY
    rules = EVERYWHERE | IN_LIBRARY if in_library else EVERYWHERE
    if in_library and not name.startswith("engine/profile/"):
        rules = rules | IN_RESULTS
    for pattern, reason in rules.items():
        if found := re.search(pattern, line):
            yield f"`{found[0]}` {reason}"
    if name.startswith("include/") and re.match(r"static|inline", line):
        yield "a function in a public header is SLC_INLINE_API, so that it is exported too"
    header = re.match(r"\s*#\s*include\s*<(.+)>", line)
    if in_library and header and not (header[1] in STANDARD_HEADERS or DEPENDENCY.match(header[1])):
        yield f"<{header[1]}> is for base/platform alone"


def faults() -> Iterator[str]:
    for folder in LIBRARY + CLIENTS:
        for path in sorted((ROOT / folder).rglob("*.[ch]")):
            name = path.relative_to(ROOT).as_posix()
            if name.startswith(EXEMPT):
                continue
            for number, line in enumerate(code_lines(path), 1):
                if not (folder == "include" and EXPORT_LINE.search(line)):
                    for fault in faults_of_line(line, name):
                        yield f"{name}:{number}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
