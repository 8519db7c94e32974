"""Checks that each block of C or C++ in the README and docs/ is a run of whole lines of one example.
Only the indentation of the block as a whole may differ."""
import pathlib
import re
import sys
import textwrap

ROOT = pathlib.Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^ *```(?:c|cpp|c\+\+)\n(.*?)\n *```$", re.MULTILINE | re.DOTALL | re.IGNORECASE)


def is_cut_from(block, lines):
    wanted = textwrap.dedent(block)
    length = wanted.count("\n") + 1
    first = wanted.split("\n")[0].strip()
    return any(
        line.strip() == first and textwrap.dedent("\n".join(lines[at : at + length])) == wanted
        for at, line in enumerate(lines)
    )


def faults():
    examples = [
        path.read_text().split("\n")
        for path in (ROOT / "examples").rglob("*")
        if path.suffix in (".c", ".h", ".cpp")
    ]
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]:
        text = page.read_text()
        for block in BLOCK.finditer(text):
            if not any(is_cut_from(block[1], lines) for lines in examples):
                line = text.count("\n", 0, block.start()) + 1
                yield f"{page.relative_to(ROOT)}:{line}: this code is in no file of examples/"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
