"""Where the C library may be, from this folder. This is for a build folder: installing writes another."""

PATHS = ["../../libqcode.so.0"]
