"""Prints C that compiles only if the ctypes example's structs have the headers' sizes."""
import ctypes
import re

import landing

print("#include <sluice/sluice.h>")
for name, kind in vars(landing).items():
    if isinstance(kind, type) and issubclass(kind, ctypes.Structure):
        c_name = "slc" + re.sub("[A-Z]", r"_\g<0>", name).lower()
        print(f'_Static_assert(sizeof({c_name}) == {ctypes.sizeof(kind)}, "{name} is out of date");')
