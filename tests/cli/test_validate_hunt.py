"""Samples of the validator's benchmark: generated functions and mutants of their code, against the host."""

import sys
import unittest
from dataclasses import replace
from pathlib import Path

from harness import LLVM_BIN, QCODE, SOURCE, Case

sys.path.insert(0, str(SOURCE / "bench"))

from hunt import Hunt, Target  # noqa: E402
from ir_functions import Function, Statement, Type, Value, reductions  # noqa: E402
from ir_generator import generate  # noqa: E402
from ir_host import compare_with_host  # noqa: E402
from ir_mutants import Mutation  # noqa: E402
from ir_tools import Tools  # noqa: E402

I32 = Type("i32")
A, B, SUM, RESULT = (Value(I32, name) for name in ("%a", "%b", "%sum", "%r"))
ADD = Statement(SUM, "@R = add i32 @0, @1", (A, B))
EXAMPLE = Function("f0", (A, B), (ADD, Statement(RESULT, "@R = xor i32 @0, @1", (SUM, B))), RESULT)


class Hunting(Case):
    def setUp(self):
        super().setUp()
        self.tools = Tools(Path(QCODE), LLVM_BIN, self.folder, self.environment)
        self.hunt = Hunt(self.tools, seconds=0.5)

    def test_a_function_depends_only_on_its_number(self):
        self.assertEqual([str(generate(i)) for i in (7, 8)], [str(generate(i)) for i in (8, 7)][::-1])
        self.assertGreater(len({str(replace(generate(i), name="f")) for i in range(100)}), 90)

    def test_correct_functions_agree_with_the_host(self):
        list(self.hunt.run(1200, 40))
        self.assertGreater(self.hunt.verdicts["correct"], 25)
        self.assertGreater(self.hunt.samples, 1000)
        self.assertEqual(self.hunt.disagreements, [])

    def test_no_mutant_that_differs_is_called_correct(self):
        mutation = Mutation(self.hunt)
        mutation.round(3, Target("gfx942", "SelectionDAG"), tries=2)
        self.assertGreater(mutation.verdicts["miscompiled"], 25)
        self.assertGreater(mutation.verdicts["correct"], 0)
        self.assertEqual(self.hunt.disagreements, [])

    def test_the_host_notices_wrong_code(self):
        wrong = self.write("wrong.ll", str(EXAMPLE).replace("xor", "or"))
        _, differences = compare_with_host(self.tools, "gfx1100", [EXAMPLE], self.tools.compile(wrong, "gfx1100", []))
        self.assertEqual(list(differences), ["f0"])

    def test_reductions_are_smaller(self):
        forms = reductions(EXAMPLE)
        self.assertIn(Function("f0", (A, B), (ADD,), SUM), forms)
        self.assertTrue(all(len(form.statements) < 2 for form in forms))


if __name__ == "__main__":
    unittest.main()
