"""`run --fidelity` names what ran and is in doubt, whatever tier ran it and whatever the cache holds."""

import unittest

import kernel_suite
from harness import Case, at_hand, needs_manuals

# A hot loop, which reaches V_RCP_IFLAG_F32 only if its argument is not 0.
KERNEL = """
  s_load_b32 s2, s[0:1], 0
  s_mov_b32 s3, 300000
  s_wait_kmcnt 0
again:
  v_rcp_f32 v1, v0
  s_cmp_eq_u32 s2, 0
  s_cbranch_scc1 past
  v_rcp_iflag_f32 v2, v0
past:
  s_add_co_i32 s3, s3, -1
  s_cmp_lg_u32 s3, 0
  s_cbranch_scc1 again
  s_endpgm
"""


class Fidelity(Case):
    def launch(self, argument, *options):
        return self.records("run", self.write("k.s", KERNEL), "--isa", "gfx1201", "--groups", 1, "--threads", 32,
                            "-j", 1, "--arg", f"u32:{argument}", *options)

    def test_only_what_ran_is_named(self):
        self.launch(1)  # The cache now has a region with both reciprocals.
        for engine in "native", "regions":
            self.assertEqual(self.launch(0, "--fidelity", "--engine", engine), [])
            (record,) = self.launch(1, "--fidelity", "--engine", engine)
            self.assertEqual((record["op"], record["evidence"]), ("V_RCP_IFLAG_F32", "assumed"))
            self.assertIn("captures", record["evidence_reason"])

    def test_python_gives_every_opcode(self):
        import qcode
        gpu = qcode.Gpu(isa=at_hand("rdna4"), fidelity=True, background=False)
        gpu.load("k.s", KERNEL.encode()).launch(b"\1\0\0\0", groups=1, threads=32)
        levels = {each.name: each.evidence for each in gpu.fidelity()}
        self.assertEqual([levels[op] for op in ("V_RCP_IFLAG_F32", "S_MOV_B32", "V_RCP_F32")],
                         ["assumed", "printed", "measured"])
        self.assertGreater(gpu.statistics()["in_regions"], 1000000)
        self.assertEqual(qcode.Isa(at_hand("rdna4"))["v_rcp_f32"].support(), ("exact", "measured", None, None))
        with self.assertRaisesRegex(qcode.Error, "fidelity"):
            qcode.Gpu().fidelity()

    @needs_manuals
    def test_python_gives_the_printed_readings_own(self):
        import qcode

        self.assertEqual(qcode.Isa("rdna4")["v_rcp_f32"].support(printed=True)[:2], ("approximate", "printed"))


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
