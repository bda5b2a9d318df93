"""A corpus folder decides what registers a wave starts with."""

import struct
import unittest

from harness import Case

KERNEL = """
    s_load_b64 s[6:7], s[0:1], 0
    v_mov_b32 v1, ttmp3
    v_mov_b32 v2, 0
    global_store_b64 v2, v[0:1], s[6:7]
    s_endpgm
"""


class Start(Case):
    def launch(self, definitions, groups="1,6", status=0):
        self.write("mine/start.qc", f"@define\n{definitions}\n")
        return self.qcode("run", self.write("k.s", KERNEL), "--isa", "gfx1100", "--corpus", "mine", "--groups", groups,
                          "--threads", 35, "-j", 1, "--arg", "out:o:8", status=status)

    def test_a_folder_moves_the_ids(self):
        definitions = """
            start_item_ids = lambda() (V0[15 : 8] = ITEM_X);
            start_debug_ttmps = lambda() (
                TTMP[3][2 : 0] = GROUP_Y; TTMP[3][7 : 4] = WAVE_COUNT; TTMP[3][8] = 1;
                if RSRC2[0] then TTMP[3][9] = 1 endif)"""
        self.launch(definitions)
        self.assertEqual(struct.unpack("<2I", (self.folder / "o").read_bytes()), (34 << 8, 0x125))
        self.assertIn("1 to 8 such groups along y", self.launch(definitions, "1,9", status=2).stderr)

    def test_what_is_no_table_is_refused_with_its_place(self):
        for body, words in [("TTMP[16] = 1", "sets V0, V1, V2, MODE"), ("MODE = GROUP_X", "no fact that MODE"),
                            ("V0 = ITEM_X + 1", "no fact that V0"), ("if GROUP_X then V0 = ITEM_X endif", "RSRC2"),
                            ("for i in 0 : 1 do ; endfor", "REGISTER = FACT"), ("start_wave()", "8 deep"),
                            ("missing()", "'missing' must be a lambda")]:
            error = self.launch(f"start_status = lambda() ({body})", status=2).stderr
            self.assertIn(words, error)
            self.assertRegex(error, r"start\.qc:\d+:\d+: error")


if __name__ == "__main__":
    unittest.main()
