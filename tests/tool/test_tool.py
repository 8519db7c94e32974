"""sluice-bench as its users see it: right answers, JSON, errors and files."""
import itertools
import json
import os
import pathlib
import platform
import random
import shutil
import struct
import subprocess
import tempfile
import unittest

DATA = pathlib.Path(__file__).resolve().parents[1] / "data"
TOTALS = ("total_pairs", "total_hash", "began", "ended")

# From a plain sweep, at seed 0.
SMALL = {
    "grid": (2293, "37ff62c913bb0261", 270, 105),
    "swarm": (36380, "97c3d6f479d8a8bc", 5024, 3162),
    "pile": (43846, "ab7d2d3b4de92f43", 3177, 992),
    "level": (1174, "a590f478a70666cb", 61, 2),
    "teleport": (36448, "d4ca0ae3c86a1785", 36410, 34614),
}
FULL = {
    "grid": (1108398, "161e3973154be83e", 48665, 43184),
    "swarm": (11217296, "bd7e8b4b6a6258cf", 1108394, 1052257),
    "pile": (16974773, "6031b7b41558a317", 522002, 436799),
    "level": (348884, "e3fe436ea81111e2", 3110, 1361),
    "teleport": (11217911, "3e5de11973ade978", 11217530, 11161553),
}


def launch(*words: object) -> subprocess.CompletedProcess[str]:
    command = [os.environ["BENCH"], *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def bench(*words: object) -> dict:
    done = launch(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def simd_paths() -> list[str]:
    has_sse2 = platform.machine() == "x86_64" and "SLC_GENERIC_TARGET" not in os.getenv("FLAGS", "")
    return ["scalar", "auto"] + (["sse2"] if has_sse2 else [])


def totals(results: dict) -> tuple:
    return tuple(results[key] for key in TOTALS)


def mix(z: int) -> int:
    z = (z + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)

    def assert_refused(self, words: list, *fragments: str) -> None:
        done = launch(*words)
        self.assertEqual((done.returncode, done.stderr.count("\n")), (2, 1), done.stderr)
        for fragment in fragments:
            self.assertIn(fragment, done.stderr)

    def on_every_path(self, *words: object) -> dict:
        """Runs with 1, 2 and 8 threads on each SIMD path, which must all agree."""
        runs = [
            bench(*words, "--threads", threads, "--simd", simd)
            for threads, simd in itertools.product((1, 2, 8), simd_paths())
        ]
        self.assertEqual(len({(totals(run), run["order_hash"]) for run in runs}), 1, words)
        return runs[0]


class Answers(ToolTest):
    def test_small_scenes(self) -> None:
        for scene, wanted in SMALL.items():
            size = ("--bodies", 2000, "--steps", 20)
            self.assertEqual(totals(self.on_every_path("run", scene, *size)), wanted)
            for option in ("--route=mask", "--route=custom", "--trees=shared"):
                self.assertEqual(totals(bench("run", scene, *size, option)), wanted)
            boxes = bench("run", scene, *size, "--shapes", "boxes")
            self.assertEqual((totals(boxes), boxes["total_contacts"]), (wanted, wanted[0]))

    def test_mixed_shapes_have_one_order_hash(self) -> None:
        for scene in ("rubble", "pile", "churn"):
            run = self.on_every_path("run", scene, "--shapes=mixed", "--bodies=1500", "--steps=5")
            self.assertGreater(run["total_contacts"], 0)


class FullSize(ToolTest):
    def test_standard_scenes(self) -> None:
        for scene, wanted in FULL.items():
            runs = [bench("run", scene, "--threads", threads) for threads in (1, 8)]
            self.assertEqual([totals(run) for run in runs], [wanted] * 2)
            self.assertEqual(runs[0]["order_hash"], runs[1]["order_hash"])

    def test_experiments(self) -> None:
        results = bench("experiments", "--steps", 5)
        self.assertEqual([results[f"e{n}"]["holds"] for n in range(5)], [True] * 5)
        self.assertEqual([results["e1"][trees]["hits"] for trees in ("shared", "split")], [2100] * 2)


class Commands(ToolTest):
    def test_baselines_agree_on_the_other_scenes(self) -> None:
        for scene in ("churn", "stream", "outliers", "towns", "needles", "scales"):
            results = bench("compare", scene, "--bodies=3000", "--steps=25", "--peers=sap,mbp")
            rivals = results["scenes"][0]["competitors"][1:]
            self.assertEqual([rival["agrees"] for rival in rivals], [True, True], scene)

    def test_queries_and_rollback(self) -> None:
        size = ("--bodies=2000", "--steps=5")
        hits = [bench("queries", "swarm", *size, "--count=500", f"--shapes={shapes}")
                for shapes in ("none", "boxes")]
        self.assertEqual(*[(run["ray_hits"], run["box_hits"]) for run in hits])
        self.assertGreater(hits[0]["ray_hits"], 0)
        self.assertIn("save_ms", bench("rollback", *size, "--shapes=mixed"))

    def test_netcode_and_spike(self) -> None:
        moving, whole = bench("netcode", "--bodies=20000", "--steps=5")["snapshots"]
        self.assertLess(moving["bytes"], whole["bytes"] / 5)
        spike = bench("spike", "--bodies=10000")["runs"][0]
        self.assertLess(spike["bytes_after"], spike["fresh_bytes"] * 1.25)
        self.assertEqual(spike["allocations"], 0)

    def test_characters_walk_alike_on_any_threads_and_as_far_as_jolts(self) -> None:
        runs = [bench("characters", "--bodies=100", "--steps=60", f"--threads={threads}")
                for threads in (1, 3)]
        self.assertEqual(*[run["order_hash"] for run in runs])
        ours = runs[0]["sluice"]
        self.assertGreater(ours["grounded_share"], 0.8)
        if "jolt" in runs[0]:
            self.assertAlmostEqual(ours["metres_per_s"], runs[0]["jolt"]["metres_per_s"], delta=0.1)

    def test_scaled_meshes_answer_as_baked_ones_and_cost_little(self) -> None:
        model = self.folder / "wedge.obj"
        model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
        results = bench("shapes", model, "--triangles=2000", "--count=1000")
        self.assertEqual(len(results["scaled"]), 12)
        terrain = results["loads"][1]
        self.assertLessEqual(terrain["scaled_copy_bytes"], 512)
        self.assertLess(terrain["in_place_bytes"], terrain["loaded_bytes"] / 50)

    def test_mesh_queries_agree_with_the_peers_and_meshes_are_small(self) -> None:
        model = self.folder / "wedge.obj"
        model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
        results = bench("meshes", model, "--triangles=25000", "--count=2000")
        self.assertEqual({row["world"] for row in results["queries"]}, {"model", "terrain", "town"})
        for row in results["builds"]:
            if (row["world"], row["name"]) == ("terrain", "sluice"):
                self.assertLess(row["bytes_per_triangle"], 32)
        self.assertLess(results["height_field"]["bytes_per_sample"], 8)

    def test_bad_arguments(self) -> None:
        self.assert_refused(["run", "nowhere"], "nowhere")
        self.assert_refused(["run", "grid", "--bodies", "-3"], "--bodies")
        self.assert_refused(["run", "grid", "--threads", "2x"], "--threads")
        self.assert_refused(["run", "grid", "--simd", "mmx"], "mmx")
        self.assert_refused(["run", "grid", "--count", "5"], "--count")
        self.assert_refused(["replay", self.folder / "missing"], "missing")
        self.assert_refused(["run", "swarm", "--report", "--json"], "--report needs a value")


class Simulations(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        done = launch("simulate", "stacks", "--bodies=1", "--steps=1")
        if done.returncode != 0:
            self.assertIn("./dev peers", done.stderr)
            self.skipTest("the tool was built without Jolt")

    def test_touching_pairs_agree_with_jolt(self) -> None:
        for name, bodies in ("heap", 100), ("tumble", 100), ("terrain", 100), ("asleep", 220):
            with self.subTest(name):
                touching = bench("simulate", name, f"--bodies={bodies}", "--steps=5")["touching"]
                self.assertGreater(touching["jolt"], 50)
                self.assertGreater(touching["both"], 0.9 * touching["jolt"])
                self.assertGreater(touching["both"], 0.9 * touching["sluice"])

    def test_a_pyramid_has_its_contacts_on_every_path(self) -> None:
        runs = [bench("simulate", "stacks", "--bodies=55", "--steps=5", f"--threads={threads}",
                      f"--simd={simd}") for threads, simd in ((1, "scalar"), (2, "auto"))]
        # Ten cubes on the floor, 45 on two cubes each, and 45 beside another.
        self.assertEqual(runs[0]["touching"], {"sluice": 145, "jolt": 145, "both": 145})
        self.assertEqual(*[run["order_hash"] for run in runs])

    def test_only_awake_bodies_are_staged(self) -> None:
        run = bench("simulate", "asleep", "--bodies=230", "--steps=5")
        self.assertEqual(run["staged_per_step"], 200)

    def test_a_capture_holds_the_timed_steps(self) -> None:
        file = self.folder / "heap.capture"
        bench("simulate", "heap", "--bodies=50", "--steps=5", "--capture", file)
        self.assertEqual(bench("replay", file)["steps"], 6)

    def test_an_unknown_name_is_refused(self) -> None:
        self.assert_refused(["simulate", "swarm"], "unknown simulation 'swarm'")


def recording(frames: list, bodies: int | None = None, count: int | None = None) -> bytes:
    header = struct.pack("<256x4i32x", bodies or len(frames[0]), count or len(frames) - 1, 0, 0)
    boxes = (struct.pack("<3f4x3f4x", *box) for frame in frames for box in frame)
    return header + b"".join(boxes)


class Recordings(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        draw = random.Random(1).randrange
        corners = [[[draw(12) for _ in range(3)] for _ in range(120)] for _ in range(4)]
        self.frames = [[low + [x + 2 for x in low] for low in frame] for frame in corners]

    def write(self, data: bytes) -> pathlib.Path:
        (self.folder / "in.aabbs").write_bytes(data)
        return self.folder / "in.aabbs"

    def test_against_brute_force(self) -> None:
        steps = [set()] + [
            {(i, j) for (i, a), (j, b) in itertools.combinations(enumerate(frame), 2)
             if all(a[k] <= b[k + 3] and b[k] <= a[k + 3] for k in range(3))}
            for frame in self.frames
        ]
        wanted = (sum(map(len, steps)),
                  f"{sum(mix(i << 32 | j) for step in steps for i, j in step) % 2**64:016x}",
                  sum(len(new - old) for old, new in zip(steps, steps[1:])),
                  sum(len(old - new) for old, new in zip(steps, steps[1:])))
        path = self.write(recording(self.frames))
        self.assertEqual(totals(self.on_every_path("replay", path)), wanted)

    def test_bad_files(self) -> None:
        whole = recording(self.frames)
        self.assert_refused(["replay", self.write(whole[:100])], "header")
        self.assert_refused(["replay", self.write(whole[:-40])], "frame 3", "body 118")
        self.assert_refused(["replay", self.write(recording(self.frames, 2**31 - 1))], "bodies")
        self.assert_refused(["replay", self.write(recording(self.frames, 16_000_000))], "frame 0")
        self.frames[2][7][4] = float("nan")
        self.assert_refused(["replay", self.write(recording(self.frames))], "frame 2", "body 7")


class Captures(ToolTest):
    def test_the_kept_file_of_version_1(self) -> None:
        results = bench("replay", DATA / "version-1.capture")
        self.assertEqual((results["steps"], results["steps_with_other_pairs"],
                          results["steps_with_other_contacts"]), (5, 0, 0))
        self.assertGreater(results["total_contacts"], 0)

    def test_a_run_replays_to_its_hashes_and_says_when_it_is_cut_short(self) -> None:
        path, trace = self.folder / "run.capture", self.folder / "trace.json"
        run = bench("run", "churn", "--bodies=500", "--steps=9", "--shapes=mixed",
                    "--capture", path, "--trace", trace)
        replayed = bench("replay", path)
        for key in (*TOTALS, "total_contacts", "order_hash"):
            self.assertEqual(run[key], replayed[key])
        self.assertIn('"search"', json.dumps(json.loads(trace.read_text())))
        whole = path.read_bytes()
        path.write_bytes(whole[:-100])
        cut = bench("replay", path)
        self.assertEqual((cut["steps"], cut["cut_short"], replayed["cut_short"]), (8, True, False))
        path.write_bytes(whole[:8] + b"\x63" + whole[9:])
        self.assert_refused(["replay", path], "version 99")

    def test_the_advisor_names_a_mapping_that_keeps_the_results(self) -> None:
        path = self.folder / "slow.capture"
        example = pathlib.Path(os.environ["EXAMPLES"]) / "example_slow_setup"
        subprocess.run([example, path], check=True, capture_output=True)
        slow = bench("replay", path)
        option = slow["advice"][0]["option"].split()
        mapped = bench("replay", path, *option)
        self.assertEqual((totals(mapped), mapped["steps_with_other_pairs"]), (totals(slow), 0))


class Stress(ToolTest):
    def test_a_short_run(self) -> None:
        results = bench("stress", "--seconds=2", "--bodies=4000", "--threads=3")
        for key in ("steps", "queries", "moves", "adds", "shape_edits", "character_moves", "rollbacks"):
            self.assertGreater(results[key], 0, key)

    def test_a_slow_crowd(self) -> None:
        results = bench("stress", "pile", "--seconds=1", "--bodies=8000", "--threads=3")
        self.assertGreater(results["rollbacks"], 0)


@unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
class Report(ToolTest):
    def render(self, *words: object) -> str:
        page = self.folder / "report.html"
        bench(*words, "--report", page)
        self.assertNotRegex(page.read_text(), r"(src|href)=[\"']?http")
        done = subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--enable-logging=stderr",
             "--disable-background-networking", f"--user-data-dir={self.folder}/profile",
             "--dump-dom", page.as_uri()],
            capture_output=True, text=True, check=True, timeout=300)
        self.assertNotIn("CONSOLE", done.stderr)
        self.assertIn('data-state="ready"', done.stdout)
        return done.stdout[done.stdout.index("<body"):].split("<script")[0]

    def test_it_renders(self) -> None:
        for steps in (1, 30):
            shown = self.render("run", "rubble", "--bodies=3000", f"--steps={steps}")
            self.assertIn("MOVING", shown)
            self.assertNotRegex(shown, "undefined|NaN")

    def test_names_stay_text(self) -> None:
        shown = self.render("replay", DATA / "version-1.capture")
        self.assertIn("&lt;/script&gt;&lt;b&gt;", shown)


if __name__ == "__main__":
    unittest.main()
