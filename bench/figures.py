"""Measures the figures of docs/performance.md, and prints them as Markdown tables.

usage: bench/figures.py [--rounds N] [--plot FILE.svg] [TABLE...]

Each ratio is the median over several rounds, in each of which its two sides take turns."""
import argparse
import json
import math
import pathlib
import statistics
import subprocess
from typing import Callable, Iterable

BENCH = pathlib.Path(__file__).resolve().parents[1] / "build/release/bench/sluice-bench"
STANDARD = ("grid", "swarm", "pile", "level", "teleport")
SIMULATIONS = ("stacks", "heap", "tumble", "terrain", "asleep")
PEERS = ("jolt", "bullet", "sap", "mbp")


def bench(words: str) -> dict:
    threads = [] if "--threads" in words else ["--threads=1"]
    done = subprocess.run([BENCH, *words.split(), *threads, "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)


def medians(rounds: int, measure: Callable[[], Iterable[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*(measure() for _ in range(rounds)))]


def table(head: str, rows: Iterable[list[str]]) -> None:
    print(f"\n| {head} |\n|{'---|' * (head.count('|') + 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def contest(words: str, peers: Iterable[str]) -> list[float]:
    """Sluice's mean step, then how many times slower each peer is."""
    results = bench(f"compare {words} --peers={','.join(peers)} --count=1")
    ours, *theirs = results["scenes"][0]["competitors"]
    return [ours["step_ms"]["mean"], *(peer["times_slower"] for peer in theirs)]


def contest_row(rounds: int, name: str, words: str, peers: Iterable[str]) -> list[str]:
    ms, *ratios = medians(rounds, lambda: contest(words, peers))
    return [name, f"{ms:.3g}", *(f"{ratio:.1f}×" for ratio in ratios)]


def simulations(rounds: int) -> None:
    def row(name: str) -> list[str]:
        def measure() -> list[float]:
            run = bench(f"simulate {name}")
            return [run["step_ms"]["mean"], run["jolt_collision_ms"]["mean"], run["times_jolt"], run["peak_bytes_per_contact"]]

        ours, jolt, ratio, size = medians(rounds, measure)
        exact = bench(f"simulate {name} --tolerance=0 --steps=40")
        return [name, f"{ours:.3g}", f"{jolt:.3g}", f"{ratio:.1f}×", f"{exact['times_jolt']:.1f}×", f"{size:,.0f}"]

    table("Simulation | Sluice, ms | Jolt, ms | Jolt takes | With no reuse | Peak bytes a contact", map(row, SIMULATIONS))


def crowds(rounds: int) -> None:
    def row(name: str) -> list[str]:
        def measure() -> list[float]:
            run = bench(f"simulate {name} --bodies=60000 --steps=20")
            return [run["step_ms"]["mean"], run["jolt_collision_ms"]["mean"], run["times_jolt"]]

        ours, jolt, ratio = medians(rounds, measure)
        return [name, f"{ours:.3g}", f"{jolt:.3g}", f"{ratio:.1f}×"]

    table("Simulation | Sluice, ms | Jolt, ms | Jolt takes", map(row, SIMULATIONS))


def steps(rounds: int) -> None:
    rows = [contest_row(rounds, scene, f"{scene} --steps=100", PEERS[:1])
            + contest_row(rounds, scene, f"{scene} --steps=20", PEERS[1:])[2:] for scene in STANDARD]
    means = (statistics.geometric_mean(float(row[k][:-1]) for row in rows) for k in range(2, 6))
    rows.append(["geometric mean", "", *(f"{mean:.1f}×" for mean in means)])
    table("Scene | Sluice, ms | Jolt | Bullet | Sweep and prune | Multi-box pruning", rows)


def others(rounds: int) -> None:
    scenes = ["outliers", "towns", "needles", "scales"]
    scenes += [f"{scene} --shapes={shapes}" for shapes in ("boxes", "mixed") for scene in STANDARD[:3]]
    runs = [("swarm --bodies=1000", 1000), *((words, 20) for words in scenes)]
    table("Scene | Sluice, ms | Jolt",
          (contest_row(rounds, f"`{words}`", f"{words} --steps={count}", ["jolt"]) for words, count in runs))


def queries(rounds: int) -> None:
    keys = ("rays_per_s", "boxes_per_s", "batch_rays_per_s", "batch_boxes_per_s")

    def measure(scene: str) -> list[float]:
        results = bench(f"compare {scene} --shapes=boxes --steps=3 --count=100000 --peers=jolt")
        ours, jolt = results["scenes"][0]["queries"]
        return [value for key in keys for value in (ours[key] / 1e6, ours[key] / jolt[key])]

    def row(scene: str) -> list[str]:
        values = medians(rounds, lambda: measure(scene))
        return [scene, *(f"{rate:.2f} ({ratio:.1f}×)" for rate, ratio in zip(values[::2], values[1::2]))]

    table("Scene | Rays | Boxes | Rays in a batch | Boxes in a batch", map(row, ("grid", "swarm", "level")))


def ratios(rounds: int) -> None:
    shared = [f"{scene} --steps=60" for scene in ("swarm", "pile")]
    shared += [f"{scene} --shapes=boxes --steps=30" for scene in ("swarm", "pile")]
    pairs = [(words, f"{words} --threads=2") for words in shared]
    pairs += [("swarm --bodies=600000 --steps=20", "swarm --steps=60")]
    pairs += [(f"{words} --steps=60", f"{usual} --steps=60") for words, usual in (
        ("idle", "swarm"), ("churn", "swarm"), ("stream", "level"), ("swarm --simd=avx2", "swarm"),
        ("swarm --simd=sse2", "swarm"), ("grid --trees=shared", "grid"), ("swarm --route=mask", "swarm"))]

    def row(pair: tuple[str, str]) -> list[str]:
        def measure() -> list[float]:
            first, second = (bench(f"run {words}") for words in pair)
            return [first["step_ms"]["mean"] / second["step_ms"]["mean"], first["peak_bytes"] / second["peak_bytes"]]

        time, memory = medians(2 * rounds + 1, measure)
        return [f"`{pair[0]}`", f"`{pair[1]}`", f"{time:.3g}", f"{memory:.3g}"]

    table("Run | Against | Time | Peak memory", map(row, pairs))


def steadiness(rounds: int) -> None:
    def measure(scene: str) -> list[float]:
        run, shared = bench(f"run {scene}"), bench(f"run {scene} --steps=60 --threads=2 --statistics")
        return [run["step_ms"]["first"], run["step_ms"]["p99"] / run["step_ms"]["mean"], run["peak_bytes"] / run["bodies"],
                run["late_allocations"], 100 * shared["serial_share"]]

    def row(scene: str) -> list[str]:
        first, spike, size, late, serial = medians(rounds, lambda: measure(scene))
        return [scene, f"{first:.0f}", f"{spike:.2f}", f"{size:.0f}", f"{late:.0f}", f"{serial:.1f}%"]

    table("Scene | First step, ms | p99 / mean | Peak bytes a body | Late allocations | Serial share", map(row, STANDARD))


def plot(path: pathlib.Path) -> None:
    """The mean step of swarm against its size, on logarithmic axes."""
    sizes = (1000, 3000, 10000, 30000, 100000)
    times = [contest(f"swarm --bodies={size} --steps=10", PEERS) for size in sizes]
    names = ("Sluice", "Jolt", "Bullet", "Sweep and prune", "Multi-box pruning")
    colours = ("#1f6feb", "#d1495b", "#e08e0b", "#7a8699", "#2a9d8f")

    def x(size: float) -> float:
        return 70 + 450 * math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0])

    def y(ms: float) -> float:
        return 330 - 60 * math.log10(ms / 0.01)

    parts = ['<rect width="680" height="385" fill="#fff"/>',
             '<text x="70" y="18" font-weight="bold">Mean step of swarm, one thread</text>',
             '<text x="295" y="372" text-anchor="middle">bodies</text>']
    for ms in (0.01, 0.1, 1, 10, 100, 1000):
        parts.append(f'<path d="M70 {y(ms):.0f}H520" stroke="#dde"/>'
                     f'<text x="62" y="{y(ms) + 4:.0f}" text-anchor="end">{ms:g} ms</text>')
    parts += [f'<text x="{x(size):.0f}" y="350" text-anchor="middle">{size:,}</text>' for size in sizes]
    for k, (name, colour) in enumerate(zip(names, colours)):
        points = " ".join(f"{x(size):.0f},{y(row[0] * (row[k] if k else 1)):.0f}" for size, row in zip(sizes, times))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>'
                     f'<text x="535" y="{60 + 20 * k}" fill="{colour}">{name}</text>')
    path.write_text('<svg xmlns="http://www.w3.org/2000/svg" width="680" height="385" font-family="sans-serif" '
                    'font-size="13">\n' + "\n".join(parts) + "\n</svg>\n")


def main() -> None:
    tables = {part.__name__: part for part in (simulations, crowds, steps, others, queries, ratios, steadiness)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--plot", type=pathlib.Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(tables))
    options = parser.parse_args()
    for name in options.tables or ([] if options.plot else tables):
        tables[name](options.rounds)
    if options.plot:
        plot(options.plot)


if __name__ == "__main__":
    main()
