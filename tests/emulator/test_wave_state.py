"""What a kernel reads of its own wave's state is right, or the run stops."""

import unittest

from test_launch import ENGINES, LOAD_OUTPUT, ONE, STORE, LaunchCase


class HardwareRegisters(LaunchCase):
    def reading(self, field, before=""):
        return self.assembly(f"{LOAD_OUTPUT}{before}\ns_getreg_b32 s6, hwreg({field})\nv_mov_b32 v1, s6{STORE}")

    def test_the_priority_reads_back(self):
        for isa, field in ("gfx1100", "2, 3, 2"), ("gfx950", "2, 3, 2"), ("gfx1201", "4, 12, 2"):
            code = self.reading(field, "s_setprio 3\ns_setprio 2")
            self.assertEqual(self.output(code, 1, "--isa", isa, *ONE, engines=ENGINES), [2])

    def test_exception_flags_are_refused(self):
        for isa, field in (("gfx1100", "3, 0, 9"), ("gfx950", "3, 2, 1"), ("gfx1201", "18, 0, 7"),
                           ("gfx1201", "17, 4, 1"), ("gfx1030", "3, 0, 9")):
            code = self.reading(field, "v_rcp_f32 v3, 0")
            result = self.qcode("run", code, "--isa", isa, *ONE, "--arg", "out:o:4", status=3)
            self.assertIn("it reads the exception flags", result.stderr)

    def test_the_rest_of_that_register_is_read(self):
        self.assertEqual(self.output(self.reading("3, 10, 1"), 1, "--isa", "gfx1100", *ONE), [0])


if __name__ == "__main__":
    unittest.main()
