"""usage: landing.py LIBRARY

Lowers a ball onto another until they touch, through ctypes and the shared library alone.
"""
import ctypes as c
import sys

Floats2, Floats3, Floats4 = c.c_float * 2, c.c_float * 3, c.c_float * 4
Body = c.c_uint64  # slc_body holds one such word, and is passed as one


class Version(c.Structure):
    _fields_ = [(name, c.c_uint32) for name in ("major", "minor", "patch", "coordinate_size")]


class Result(c.Structure):
    _fields_ = [("code", c.c_int), ("index", c.c_uint32), ("argument", c.c_char_p),
                ("reason", c.c_char_p)]


class SphereDesc(c.Structure):
    _fields_ = [("radius", c.c_float), ("material", c.c_uint32), ("allocator", c.c_void_p * 3)]


class Pose(c.Structure):
    _fields_ = [("position", Floats3), ("rotation", Floats4)]


class BodyDesc(c.Structure):
    _fields_ = [("shape", c.c_void_p), ("pose", Pose), ("bounds", Floats3 * 2),
                ("layer", c.c_uint64), ("motion", c.c_int), ("flags", c.c_uint32),
                ("user_data", c.c_uint64), ("group", c.c_uint32 * 2), ("group_table", c.c_void_p),
                ("solver_bits", c.c_uint32 * 2), ("words", c.c_uint32 * 4), ("surface", Floats2),
                ("combine_rules", c.c_int * 2), ("margin", c.c_float), ("dominance", c.c_int32),
                ("slot", c.c_uint32)]


class Contact(c.Structure):
    _fields_ = [("a", Body), ("b", Body), ("user_data_a", c.c_uint64), ("user_data_b", c.c_uint64),
                ("manifolds", c.c_void_p), ("manifold_count", c.c_uint32), ("flags", c.c_uint32)]


class ContactList(c.Structure):
    _fields_ = [("items", c.POINTER(Contact)), ("count", c.c_uint32)]


def load(path: str) -> c.CDLL:
    library, pointer = c.CDLL(path), c.c_void_p
    for name, returns, *takes in (
            ("slc_get_version", Version),
            ("slc_failed", c.c_bool, Result),
            ("slc_result_format", c.c_char_p, Result, c.c_char_p, c.c_size_t),
            ("slc_shape_create_sphere", Result, c.POINTER(SphereDesc), pointer),
            ("slc_shape_release", None, pointer),
            ("slc_world_create", Result, pointer, pointer),
            ("slc_world_step", Result, pointer),
            ("slc_world_get_contacts", ContactList, pointer),
            ("slc_world_destroy", None, pointer),
            ("slc_body_add", Result, pointer, c.POINTER(BodyDesc), c.POINTER(Body)),
            ("slc_body_set_pose", Result, pointer, Body, c.POINTER(Pose)),
            ("slc_body_get_slot", c.c_uint32, Body)):
        function = getattr(library, name)
        function.restype, function.argtypes = returns, takes
    version = library.slc_get_version()
    if (version.major, version.coordinate_size) != (2, 4):
        sys.exit("these structs are those of Sluice 2, with float positions")
    return library


def main(path: str) -> None:
    slc = load(path)

    def require(result: Result) -> None:
        if slc.slc_failed(result):
            text = c.create_string_buffer(256)
            sys.exit(slc.slc_result_format(result, text, len(text)).decode())

    world, sphere, ground, ball = c.c_void_p(), c.c_void_p(), Body(), Body()
    require(slc.slc_world_create(None, c.byref(world)))
    require(slc.slc_shape_create_sphere(SphereDesc(radius=1), c.byref(sphere)))
    require(slc.slc_body_add(world, BodyDesc(sphere), ground))
    require(slc.slc_body_add(world, BodyDesc(sphere), ball))
    for height in (4.5, 3.5, 2.5, 1.5, 0.5):
        require(slc.slc_body_set_pose(world, ball, Pose(position=(0, height, 0))))
        require(slc.slc_world_step(world))
        contacts = slc.slc_world_get_contacts(world)
        if contacts.count:
            a, b = map(slc.slc_body_get_slot, (contacts.items[0].a, contacts.items[0].b))
            print(f"bodies {a} and {b} touch at height {height}")
            break
    slc.slc_shape_release(sphere)
    slc.slc_world_destroy(world)


if __name__ == "__main__":
    main(*sys.argv[1:])
