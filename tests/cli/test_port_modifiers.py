"""annotate --port-to proves each line with its own modifiers."""

import re
import subprocess
import unittest

from harness import LLVM_BIN, Case

FIELDS = ("ABS", "NEG", "NEG_HI", "OMOD", "CLAMP", "OPSEL", "OPSEL_HI", "EXTENSION", "DPP_CTRL", "ROW_MASK",
          "BOUND_CTRL", "SRC0_SEL", "SEXT", "DST_UNUSED")


class Modifiers(Case):
    def ports(self, lines, source, target, status):
        path = self.write("a.s", "\n".join(lines))
        return [r["port"] for r in self.records("annotate", path, "--isa", source, "--port-to", target, status=status)]

    def test_a_line_is_judged_with_its_own_modifiers(self):
        """RDNA3 ignores OMOD while MODE.IEEE is set, and RDNA4 does not."""
        lines = ("v_add_f32_e64 v0, v1, v2", "v_add_f32_e64 v0, v1, v2 div:2", "v_add_f32_e64 v0, -v1, |v2|")
        ports = self.ports(lines, "core-rdna3", "core-rdna4", status=1)
        self.assertEqual([port["outcome"] for port in ports], ["equivalent", "different", "equivalent"])
        self.assertIn("OMOD=0x3", ports[1]["details"])
        self.ports(lines[::2], "core-rdna3", "core-rdna4", status=0)

    def test_dpp_and_sdwa(self):
        lines = ("v_add_f32_dpp v0, v1, v2 row_shl:3 bound_ctrl:1", "v_add_f32_dpp v0, v1, v2 wave_ror:1",
                 "v_add_f32_sdwa v0, v1, v2 src1_sel:WORD_1", "v_add_f32_sdwa v0, v1, v2 src1_sel:DWORD")
        ports = self.ports(lines, "core-cdna4", "core-rdna4", status=1)
        self.assertEqual([port["outcome"] for port in ports], ["equivalent", "different", "different", "equivalent"])

    def test_what_is_not_understood_is_not_called_the_same(self):
        (port,) = self.ports(["v_add_f32 v0, v1, v2 sideways"], "core-rdna3", "core-rdna4", status=3)
        self.assertEqual((port["outcome"], port["details"]), ("unknown", "the effect of 'sideways' is not modelled"))
        (port,) = self.ports(["v_add_f32_dpp v0, v1, v2 row_shl:STEP"], "core-cdna4", "core-rdna4", status=1)
        self.assertEqual(port["outcome"], "different")

    def test_the_fields_are_those_that_llvm_encodes(self):
        """A toy pair that always differs shows the line's fields in its counterexample; the decoder gives LLVM's."""
        for isa, gpu, line in (
            ("rdna4", "gfx1201", "v_fma_f32 v0, -|v1|, neg(2.0), abs(v3) clamp mul:4"),
            ("rdna4", "gfx1201", "v_add_f16_e64 v0.h, v1.l, -v2.h"),
            ("rdna4", "gfx1201", "v_pk_add_f16 v0, v1, v2 op_sel:[0,1] neg_lo:[1,0] neg_hi:[0,1]"),
            ("rdna4", "gfx1201", "v_fma_mix_f32 v0, |v1|, -v2, v3 op_sel_hi:[1,0,1]"),
            ("rdna4", "gfx1201", "v_add_f32_dpp v0, v1, v2 quad_perm:[2,0,3,1] row_mask:0x5 bound_ctrl:1"),
            ("rdna4", "gfx1201", "v_add_f32_dpp v0, v1, v2 dpp8:[7,6,5,4,0,1,2,3]"),
            ("cdna4", "gfx950", "v_add_i16 v0, v1, v2 op_sel:[0,1,1]"),
            ("cdna4", "gfx950", "v_add_f32_dpp v0, v1, v2 row_bcast:31"),
            ("cdna4", "gfx950", "v_add_u32_sdwa v0, sext(v1), v2 dst_sel:WORD_1 src0_sel:BYTE_2"),
        ):
            with self.subTest(line):
                features = ["-mattr=+real-true16"] if isa == "rdna4" else []
                encoded = subprocess.run([LLVM_BIN / "llvm-mc", "-triple=amdgcn", f"-mcpu={gpu}", "-show-encoding",
                                          *features], input=line, capture_output=True, text=True, check=True).stdout
                code = bytes(int(byte, 16) for byte in re.findall(r"0x(\w\w)[,\]]", encoded.partition("encoding")[2]))
                (decoded,) = self.records("decode", gpu, self.write("code.bin", code), "--raw")
                toys = [self.toy(isa, decoded, name, bit) for name, bit in (("old", 0), ("new", 1))]
                (port,) = self.ports([line], *toys, status=1)
                shown = {name: int(value, 16) for name, value in re.findall(r"(\w+)=(0x\w+)", port["details"])}
                wanted = {name: int(value, 16) for name, value in decoded["operands"].items() if name in FIELDS}
                self.assertTrue(wanted)
                self.assertEqual({name: shown[name] for name in FIELDS if name in shown}, wanted)

    def toy(self, isa, decoded, name, bit):
        sources = " + ".join(f"{role}.u32" for role in ("S0", "S1", "S2") if role in decoded["operands"])
        return self.write(f"{name}.isa", f"qcode-isa 1\nname core-{name}\nlike {isa}\n"
                          f"instruction {decoded['op']} {decoded['format']} 1\n"
                          f"  code D0.u32 = {sources}; SCC = {bit}\nend\n")


if __name__ == "__main__":
    unittest.main()
