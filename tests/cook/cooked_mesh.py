"""Reads a cooked file of one mesh, from docs/cooked-format.md alone."""
import struct
from collections.abc import Iterator

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]
LEAF = 1 << 31


def fold(state: int, word: int) -> int:
    product = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
    return product ^ product >> 32


def checksum(data: bytes) -> int:
    whole = len(data) // 64 * 64
    chains = [0] * 8
    for i, (word,) in enumerate(struct.iter_unpack("<Q", data[:whole])):
        chains[i % 8] = fold(chains[i % 8], word)
    state = len(data)
    for word in [*chains, *data[whole:]]:
        state = fold(state, word)
    return state


def read_triangles(data: bytes) -> dict[int, tuple[Triangle, int]]:
    """Each triangle's corners and material, by its index."""
    assert struct.unpack_from("<8sIIQI", data) == (b"\x89SHAPES\n", 1, 1, len(data), 5)
    assert struct.unpack("<Q", data[-8:])[0] == checksum(data[:-8])
    mesh = data[64:64 + struct.unpack_from("<Q", data, 44)[0]]
    node_count, leaf_words = struct.unpack_from("<II", mesh, 20)
    leaves = 96 + 96 * node_count
    materials = leaves + 4 * leaf_words

    def leaf(at: int) -> Iterator[tuple[int, tuple[Triangle, int]]]:
        vertex_count, count = struct.unpack_from("<HH", mesh, at)
        rows = struct.unpack_from(f"<{3 * vertex_count}f", mesh, at + 4)
        words = struct.unpack_from(f"<{2 * count}I", mesh, at + 4 + 12 * vertex_count)
        for word, index in zip(words[:count], words[count:]):
            corners = tuple(rows[word >> shift & 15::vertex_count] for shift in (0, 4, 8))
            number = word >> 18 & 0x7FF
            yield index, (corners, struct.unpack_from("<I", mesh, materials + 4 * number)[0])

    def node(number: int) -> Iterator[tuple[int, tuple[Triangle, int]]]:
        at = 96 + 96 * number
        for i, child in enumerate(struct.unpack_from("<8I", mesh, at + 64)):
            if mesh[at + 15] >> i & 1:
                yield from leaf(leaves + 4 * (child - LEAF)) if child & LEAF else node(child)

    return dict(node(0))
