"""sluice-cook as its users see it: what it writes, what it finds, and how it fails."""
import base64
import json
import math
import os
import pathlib
import random
import re
import struct
import subprocess
import tempfile
import unittest

from cooked_mesh import Point, Triangle, read_triangles

MODELS = pathlib.Path("/usr/share/assimp/models")
CORNERS = [(x, y, z) for z in (0, 3) for y in (0, 2) for x in (0, 1)]
QUADS = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]
FACES = [face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))]


def obj(points: list[Point], faces: list[tuple[int, ...]]) -> str:
    lines = ["v " + " ".join(map(repr, point)) for point in points]
    return "\n".join(lines + ["f " + " ".join(str(i + 1) for i in face) for face in faces]) + "\n"


def text_stl() -> str:
    facets = ("facet normal 0 0 0\n outer loop\n"
              + "".join("  vertex %g %g %g\n" % CORNERS[i] for i in face)
              + " endloop\nendfacet\n" for face in FACES)
    return "solid Box\n" + "".join(facets) + "endsolid Box\n"


def binary_stl(title: bytes) -> bytes:
    facets = (struct.pack("<12x9f2x", *(n for i in face for n in CORNERS[i])) for face in FACES)
    return struct.pack("<80sI", title, len(FACES)) + b"".join(facets)


def gltf(nodes: list[dict]) -> str:
    data = struct.pack("<24f36H", *sum(CORNERS, ()), *sum(FACES, ()))
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": len(data), "uri": uri}],
        "bufferViews": [{"buffer": 0, "byteLength": 96},
                        {"buffer": 0, "byteOffset": 96, "byteLength": 72}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"}]})


def area_vector(triangle: Triangle) -> list[float]:
    u, v = ([q - p for p, q in zip(triangle[0], corner)] for corner in triangle[1:])
    return [(u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2]) / 2 for i in range(3)]


def volume(triangles: list[Triangle]) -> float:
    return sum(a * p for t in triangles for a, p in zip(area_vector(t), t[0])) / 3


class CookTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.output = self.folder / "out.shape"

    def launch(self, *words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([os.environ["COOK"], *map(str, words)], capture_output=True,
                              text=True, errors="replace", check=False, cwd=self.folder)

    def model(self, name: str, content: str | bytes) -> pathlib.Path:
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def cook(self, name: str, content: str | bytes, *options: object) -> str:
        done = self.launch(self.model(name, content), "-o", self.output, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(f"in {self.output.stat().st_size} bytes", done.stdout)
        return done.stdout

    def triangles(self) -> list[Triangle]:
        return [corners for corners, _ in read_triangles(self.output.read_bytes()).values()]

    def assert_one_line(self, done: subprocess.CompletedProcess[str], status: int, cause: str) -> None:
        self.assertEqual(done.returncode, status, done.stderr)
        lines = [line for line in done.stderr.splitlines() if not re.match(r"\d of 4, ", line)]
        self.assertEqual(len(lines), 1, done.stderr)
        self.assertIn(cause, done.stderr)


class Reading(CookTest):
    def test_every_spelling_of_a_box_is_that_box(self) -> None:
        files = [("box.stl", binary_stl(b"binary")), ("BOX.STL", binary_stl(b"solid, but binary")),
                 ("box.stl", binary_stl(b"padded") + bytes(2)),
                 ("box.obj", "# from C:\\\n" + obj(CORNERS, QUADS).replace("f 1 ", "f 1\\\r\n  ")),
                 ("BOX.GLTF", gltf([{"mesh": 0}])),
                 ("box.stl", "solid nothing\nendsolid nothing\n" + text_stl())]
        for name, text in ("box.obj", obj(CORNERS, QUADS)), ("box.stl", text_stl()):
            files += [(name, text), (name.upper(), text.upper()), (name, text.title()),
                      (name, text.replace("\n", "\r\n")), (name, text.replace("\n", "\r")),
                      (name, text.replace(" ", "\t")), (name, text.rstrip()),
                      (name, "\n  " + text.replace("\n", " \n\n  ")),
                      (name, text.encode("utf-8-sig")), (name, text.encode("utf-16")),
                      (name, ("\ufeff" + text).encode("utf-16-be"))]
        for name, content in files:
            with self.subTest(name=name, start=content[:40]):
                self.assertIn("nothing wrong", self.cook(name, content))
                self.assertEqual({corner for t in self.triangles() for corner in t}, set(CORNERS))
                self.assertAlmostEqual(volume(self.triangles()), 6)

    def test_nodes_place_turn_and_mirror_their_meshes(self) -> None:
        half = math.sqrt(0.5)
        self.cook("nodes.gltf", gltf([
            {"translation": [10, 0, 0], "rotation": [0, half, 0, half], "children": [1, 2]},
            {"mesh": 0, "scale": [-2, 1, 1]},
            {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1]}]), "--scale", 2)
        placed = [(-2 * x, y, z) for x, y, z in CORNERS] + [(x, y + 5, z) for x, y, z in CORNERS]
        self.assertEqual({tuple(round(n, 3) for n in p) for t in self.triangles() for p in t},
                         {(2 * (10 + z), 2 * y, -2 * x) for x, y, z in placed})
        self.assertAlmostEqual(volume(self.triangles()), 8 * (12 + 6), places=2)

    def test_polygons_of_any_size_are_covered_once(self) -> None:
        draw = random.Random(1)
        for size in 1e-3, 1, 1e3:
            points, faces, area = [], [], 0.0
            for k in range(60):
                if k % 2:  # a star
                    count = draw.choice([4, 5, 6, 9, 40, 300])
                    radii = [draw.uniform(0.2, 1) for _ in range(count)]
                    ring = [(r * math.cos(math.tau * i / count), r * math.sin(math.tau * i / count))
                            for i, r in enumerate(radii)]
                else:  # a skyline, with corners in the middle of its sides
                    tops = [draw.randint(1, 3) / 4 for _ in range(draw.randint(1, 8))]
                    ring = [(x / 8, 0) for x in range(len(tops) + 1)]
                    for x, top in reversed(list(enumerate(tops))):
                        ring += [p for p in (((x + 1) / 8, top), (x / 8, top)) if p != ring[-1]]
                start = draw.randrange(len(ring))
                ring = (ring[start:] + ring[:start])[::draw.choice([1, -1])]
                area += abs(sum(p[0] * q[1] - p[1] * q[0] for p, q in zip(ring, ring[1:] + ring))) / 2
                faces.append(tuple(range(len(points), len(points) + len(ring))))
                for u, v in ring:
                    point = [size * u, size * v, size * (2 + k)]
                    points.append(tuple(point[k % 3:] + point[:k % 3]))
            with self.subTest(size=size):
                report = self.cook("polygons.obj", obj(points, faces), "--weld", 1e-9)
                self.assertNotRegex(report, "flipped faces|no area")
                found = sum(math.hypot(*area_vector(t)) for t in self.triangles())
                self.assertAlmostEqual(found / size**2, area, places=3)

    def test_triangles_carry_the_materials_that_are_listed(self) -> None:
        lines = obj(CORNERS, QUADS).splitlines()
        text = "\n".join(["mtllib lost.mtl", *lines[:8], "usemtl Wet Stone", *lines[8:10], "usemtl Ice", *lines[10:]])
        names = dict(re.findall(r"material (\d+): (.*)", self.cook("box.obj", text)))
        found = read_triangles(self.output.read_bytes())
        self.assertEqual([names[str(found[i][1])] for i in range(12)], ["Wet Stone"] * 4 + ["Ice"] * 8)

    def test_hulls(self) -> None:
        self.assertIn("8 corners and 6 faces", self.cook("cloud.obj", obj([*CORNERS, (0.5, 1, 1)], []), "--hull"))
        self.assertRegex(self.cook("box.obj", obj(CORNERS, QUADS), "--max-corners", 6), r"6 corners.*\n  error")
        self.assertIn("volume: 0.2\n", self.cook("flat.obj", obj(CORNERS[:4], [(0, 1, 3, 2)]), "--flat", 0.1))

    @unittest.skipUnless(MODELS.is_dir(), "assimp-testmodels is not installed")
    def test_the_exports_of_other_tools(self) -> None:
        counts = {"OBJ/spider.obj": 1368, "OBJ/box_UTF16BE.obj": 12, "OBJ/concave_polygon.obj": 64,
                  "STL/3DSMaxExport.STL": 2000, "STL/Spider_binary.stl": 1368,
                  "STL/triangle_with_empty_solid.stl": 1, "glTF/TwoBoxes/TwoBoxes.gltf": 24,
                  "glTF2/BoxTextured-glTF-Binary/BoxTextured.glb": 12,
                  "glTF2/BoxTextured-glTF/BoxTextured.gltf": 12}
        for name, count in counts.items():
            with self.subTest(name):
                self.assertIn(f" {count} triangles", self.launch(MODELS / name, "-o", self.output).stdout)
        dropped = self.launch(MODELS / "glTF2/IndexOutOfRange/IndexOutOfRange.gltf", "-o", self.output)
        self.assertRegex(dropped.stdout, "the reader warned: .*out-of-range")


class Flaws(CookTest):
    def found(self, points: list[Point], faces: list[tuple[int, ...]]) -> dict[str, tuple[int, int]]:
        """The count and the first triangle of each kind, by its first word."""
        lines = re.findall(r"^  (\w+).*: (\d+), the first at triangle (\d+)",
                           self.cook("flawed.obj", obj(points, faces)), re.MULTILINE)
        return {kind: (int(count), int(first)) for kind, count, first in lines}

    def test_a_flipped_face(self) -> None:
        for i in 0, 7:
            self.assertEqual(self.found(CORNERS, [*FACES[:i], FACES[i][::-1], *FACES[i + 1:]]), {"flipped": (1, i)})

    def test_a_model_that_is_inside_out(self) -> None:
        self.assertEqual(self.found(CORNERS, [face[::-1] for face in FACES]), {"faces": (12, 0)})

    def test_a_hole_is_no_crack(self) -> None:
        self.assertEqual(self.found(CORNERS, FACES[:10]).keys(), {"other"})

    def test_a_crack_and_a_t_junction(self) -> None:
        left = [(0, 0, 0), (0, 0, 2), (-1, 0, 1)]
        gap = self.found([*left, (0.002, 0, 0), (0.002, 0, 2), (1, 0, 1)], [(0, 2, 1), (3, 4, 5)])
        self.assertEqual(gap, {"cracks": (2, 0), "other": (4, 0)})
        junction = self.found([*left, (0, 0, 0.7), (1, 0, 1)], [(0, 2, 1), (0, 3, 4), (3, 1, 4)])
        self.assertEqual(junction["cracks"], (3, 0))

    def test_slivers_and_triangles_with_no_area(self) -> None:
        found = self.found([*CORNERS, (5, 0, 0), (9, 0, 0), (7, 0, 0), (7, 0.001, 0)],
                           [*FACES, (8, 9, 10), (8, 9, 11)])
        self.assertEqual(found["triangles"], (1, 12))
        self.assertEqual(found["slivers"], (1, 13))


class Failures(CookTest):
    def test_a_bad_file_gets_one_line_and_the_old_output_stays(self) -> None:
        self.output.write_bytes(b"old")
        cases = [("empty.obj", "", "empty"), ("points.obj", obj(CORNERS, []), "--hull"),
                 ("index.obj", obj(CORNERS, [(0, 1, 99)]), "index"),
                 ("nan.obj", obj([(math.nan, 0, 0), *CORNERS], [(0, 2, 3)]), "NaN"),
                 ("cut.stl", binary_stl(b"binary")[:-9], "cut short"),
                 ("cut.stl", binary_stl(b"solid, but binary")[:-9], "cut short"),
                 ("cut.stl", text_stl()[:-200], "cut short"),
                 ("cut.gltf", gltf([{"mesh": 0}])[:-9], "cut short"),
                 ("notes.txt", "nothing to see\n" * 20, "format")]
        for name, content, cause in cases:
            with self.subTest(name=name, start=content[:20]):
                self.assert_one_line(self.launch(self.model(name, content), "-o", self.output), 1, cause)
        self.assertEqual(self.output.read_bytes(), b"old")

    def test_bad_paths_and_options(self) -> None:
        box = self.model("box.obj", obj(CORNERS, QUADS))
        for words, status, cause in [
                ([self.folder / "none.obj", "-o", self.output], 1, "No such file"),
                ([self.folder, "-o", self.output], 1, "folder"),
                ([box, "-o", self.folder / "none" / "out"], 1, "cannot write"),
                ([box, "-o", box], 1, "the model itself"), ([box], 2, "-o FILE"),
                ([box, "-o", "--hull"], 2, "-o needs"),
                ([box, "-o", self.output, "--scale", "0"], 2, "--scale"),
                ([box, "-o", self.output, "--hull", "--two-sided"], 2, "--two-sided"),
                ([box, "-o", self.output, "--fast"], 2, "--fast")]:
            with self.subTest(words[1:]):
                self.assert_one_line(self.launch(*words), status, cause)


if __name__ == "__main__":
    unittest.main()
