"""qcode ast on instructions and ISAs, and qcode ir --llvm. tests/golden/ast has the trees of files."""

import subprocess
import unittest

from harness import LLVM_BIN, Case

ISA = """qcode-isa 1
name toy
like rdna4
instruction V_TWO VOP1 1
  code
    // é
    x = "é"; D0.u32 = S0.u32
  code D0.u32 += 1U
instruction V_PROSE VOP1 2
instruction V_BROKEN VOP1 3
  code D0.u32 = (S0.u32
end
"""
CORRECTION = """@correction
@op V_PROSE
@replaces none
pick = lambda(i) (i == 5 ? S0.u16 : S0.u32);
for i in 0 : 20 do
    D0.u32 = 1 == 1 ? pick(i) : S1.u32
endfor
"""


def nodes(tree):
    yield tree
    for child in tree["children"]:
        yield from nodes(child)


class LlvmIr(Case):
    def test_it_is_valid_and_has_the_waves_lanes(self):
        for lanes in 32, 64:
            text = self.qcode("ir", "core-rdna4:V_XOR_B32", "--llvm", "--wave", lanes, "--cpu", "x86-64-v4").stdout
            self.assertRegex(text, rf"xor <{lanes} x i32>")
            subprocess.run([LLVM_BIN / "llvm-as", "-disable-output"], input=text, text=True, check=True)

    def test_bad_cpus(self):
        self.assertIn("z80", self.qcode("ir", "core-rdna4:S_NOP", "--llvm", "--cpu", "z80", status=2).stderr)
        self.assertIn("--llvm", self.qcode("ir", "core-rdna4:S_NOP", "--cpu", "native", status=2).stderr)


class Ast(Case):
    def setUp(self):
        super().setUp()
        self.write("toy.isa", ISA)

    def test_an_instruction(self):
        (record,) = self.records("ast", "core-rdna4:v_add_f32")
        self.assertEqual((record["op"], record["reading"]), ("V_ADD_F32", "printed"))
        self.assertEqual([node["type"] for node in nodes(record["tree"]) if node["kind"] == "binary"], ["f32"])

    def test_places_are_those_of_the_isa_file(self):
        (record,) = self.records("ast", "toy.isa:V_TWO")
        lines = ISA.splitlines()
        names = [node for node in nodes(record["tree"]) if node["kind"] == "name"]
        self.assertEqual((record["path"], len(names)), ("toy.isa", 4))
        for node in names:
            self.assertTrue(lines[node["line"] - 1][node["column"] - 1:].startswith(node["text"]), node)

    def test_a_bad_entry_does_not_stop_an_isa(self):
        trees = [record["tree"] for record in self.records("ast", "toy.isa", status=1)]
        self.assertEqual([tree and len(tree["children"]) for tree in trees], [3, 0, None])
        self.assertIn("toy.isa:11:", self.qcode("ast", "toy.isa:V_BROKEN", status=2).stderr)

    def test_every_pass_of_a_correction_counts(self):
        self.write("mine/fix.qc", CORRECTION)
        arguments = ("ast", "toy.isa:V_PROSE", "--corpus", "mine")
        self.assertIn("--corrected", self.qcode(*arguments).stderr)
        (record,) = self.records(*arguments, "--corrected")
        types = {node.get("text"): node.get("type") for node in nodes(record["tree"])}
        self.assertEqual([types[text] for text in ("u16", "pick", "S1")], ["u16", "generic", "unreached"])

    def test_bad_options(self):
        self.assertIn("no waves of 32", self.qcode("ast", "core-cdna4", "--wave", 32, status=2).stderr)
        self.assertIn("not both", self.qcode("ast", "core-cdna4", "--printed", "--corrected", status=2).stderr)

    def test_the_deepest_tree(self):
        path = self.write("deep.qc", "D0.u32 = " + "~" * 490 + "S0.u32")
        self.assertEqual(self.qcode("ast", path, "--json").stdout.count('"unary"'), 490)


if __name__ == "__main__":
    unittest.main()
