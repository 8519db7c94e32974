"""usage: linking.py NM PROGRAM OBJECTS

Checks that a program which never captures, traces or diagnoses holds none of that code.
"""
import re
import subprocess
import sys

OPTIONAL_FOLDERS = re.compile(r"sluice\.dir/(\./)?engine/(record|profile|diagnose)/")


def defined_in(nm: str, files: list[str]) -> set[str]:
    listing = subprocess.run([nm, "-P", *files], check=True, capture_output=True, text=True)
    return set(re.findall(r"^_?(slc_\w+) [Tt] ", listing.stdout, re.MULTILINE))


def fault(nm: str, program: str, objects: str) -> str | None:
    optional = defined_in(nm, list(filter(OPTIONAL_FOLDERS.search, objects.split(";"))))
    linked = defined_in(nm, [program])
    if "slc_world_start_capture" not in optional or "slc_world_step" not in linked:
        return "nm did not list the library's functions"
    needless = sorted(optional & linked)
    return f"{program} links {', '.join(needless)}" if needless else None


if __name__ == "__main__":
    sys.exit(fault(*sys.argv[1:]))
