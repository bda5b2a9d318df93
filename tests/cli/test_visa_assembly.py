"""vISA assembly: fmt and check on any machine, and annotate with the specification's pages."""

import re
import subprocess
import tempfile
import unittest

from harness import QCODE, VISA_PAGES, Case, needs_visa
from visa_sample import SAMPLE

MOVE = "    mov (M1, 8) A(0,0)<1> 0x1:d\n"


class Layout(Case):
    def fmt(self, text, *options, status=0):
        return self.qcode("fmt", self.write("k.visaasm", text), *options, status=status)

    def test_each_form_round_trips(self):
        self.assertEqual(self.fmt(SAMPLE).stdout, SAMPLE)
        self.fmt(SAMPLE, "--check")
        [record] = self.records("check", "k.visaasm")
        self.assertEqual((record["status"], record["roundtrip"]), ("ok", True))

    def test_the_print_comes_from_the_tree(self):
        untidy = ("{ .decl  A v_type = G type= d num_elts =8 alias = < B , 0 > }\n"
                  "  L1: ( ! P1 ) add .sat( M1,8 )A (0, 0) < 1 > /* why */ ( - ) A(0,0)<1 ;1, 0> \\\n  1 :d // end  ")
        tidy = ["    {", "        .decl A v_type=G type=d num_elts=8 alias=<B, 0>", "    }", "L1:",
                "    (!P1) add.sat (M1, 8) A(0,0)<1> (-)A(0,0)<1;1,0> 1:d".ljust(81) + "/* why */ // end"]
        self.assertEqual(self.fmt(untidy).stdout.splitlines(), tidy)
        self.fmt(untidy, "--check", status=1)

    def test_files_as_they_are_saved(self):
        for text in ("\ufeff" + SAMPLE.replace("\n", "\r\n"), SAMPLE.replace("\n", "\r"), SAMPLE[:-1],
                     SAMPLE.replace("(M1, ", "(M1,\u00a0"),
                     SAMPLE.replace("\n    ", "  \n\t").replace("A comment  \n\t", "A comment\n")):
            self.assertEqual(self.fmt(text).stdout, SAMPLE)
        self.assertEqual(self.fmt(SAMPLE.encode("utf-16"), "--encoding", "UTF-16").stdout, SAMPLE)
        for name, text in [("K.VISAASM", MOVE), ("dump.txt", SAMPLE)]:
            self.assertEqual(self.qcode("fmt", self.write(name, text)).stdout, text)

    def test_every_error_is_reported_at_its_place(self):
        """A section sign marks the place."""
        cases = [
            ("mov (M1, 8 §A(0,0)<1> 1:d", "expected ')', found 'A'"),
            ("mov §A(0,0)<1> 1:d", "expected an execution size"),
            ("mov (§M9, 8) A(0,0)<1> 1:d", "expected a mask"),
            ("mov (M1, §12) A(0,0)<1> 1:d", "1, 2, 4, 8, 16 or 32 channels"),
            ("mov (M1, 8) A(0,0)<1> A(0,0)<0;1§>", "expected ','"),
            ("mov (M1, 8) A(0,0)<1> A(0,0)<0§,1>", "expected ';' or '>'"),
            ("mov (M1, 8) A(0,0)<1> A(0,0)<0;1,0§", "found the end of the line"),
            ("mov (M1, 8) A(0,0)<1> §A(0,0)", "needs a region"),
            ("mov (M1, 8) A(0,0)<1> §1", "needs a type"),
            ("mov (M1, 8) A(0,0)<1> 1§:int", "'int' is no type"),
            ("mov (M1, 8) A(0,0)<1> §0xg:d", "'0xg' is no number"),
            ("mov (M1, 8) A(0,0)<1>§, 1:d", "expected an operand"),
            ("mov (M1, 8) A(0,0)<1> §(-)1:d", "only a source with a region"),
            ("mov (M1, 8) A(0,0)<1> r[A0(0)]<1,0>§", "expected a type"),
            ("mov (M1, 8) A(0,0)<1> §\u22121:d", "U+2212"),
            ("§add (M1, 8) A(0,0)<1> 1:d", "add takes 3 operands, not 2"),
            ("(P1 §ret (M1, 1)", "expected ')'"),
            ('.kernel §"open', "does not end on its line"),
            ("§.kernal k", "'.kernal' is no directive"),
            (".version 4.1 §2", "expected the end of the line"),
            (".decl A v_type=G type=§num_elts=1", "expected a value for type"),
            (".decl A v_type=G type=§int num_elts=1", "'int' is no type"),
            (".decl A v_type=G type=d§", "expected num_elts="),
            (".decl A v_type=§X", "v_type is G"),
            (".decl A v_type=T §v_type=T", "given twice"),
            (".input A §ofset=1", "expected an attribute (offset size attrs)"),
            ("§}", "closes no scope"),
            ("§/* open", "never ends"),
        ]
        result = self.fmt("".join(MOVE + line.replace("§", "") + "\n" for line, _ in cases), status=2)
        self.assertEqual(result.stdout, "")
        found = re.findall(r"k\.visaasm:(\d+):(\d+): error: (.*)\n    (.*)\n    ( *)\^", result.stderr)
        self.assertEqual(len(found), len(cases))
        for number, ((line, message), (row, column, said, shown, indent)) in enumerate(zip(cases, found), 1):
            at = line.index("§")
            self.assertEqual((int(row), int(column), len(indent), shown),
                             (2 * number, at + 1, at, line.replace("§", "")))
            self.assertIn(message, said)
        self.assertIn("k.visaasm:2:1: error: this scope is never closed", self.fmt(MOVE + "{\n", status=2).stderr)
        self.assertEqual(self.records("check", "k.visaasm", status=1)[0]["status"], "error")

    def test_limits(self):
        for text, message in [
            ("wait " + "(" * 101 + "1" + ")" * 101, "nesting is over the limit of 100"),
            ("wait " + "-" * 101 + "1", "nesting is over the limit of 100"),
            ("wait " + "(1, " * 101 + "1" + ")" * 101, "nesting is over the limit of 100"),
            (".kernel_attr A=" + "1 ? 1 : " * 101 + "1", "nesting is over the limit of 100"),
            ("{\n" * 101 + "}\n" * 101, "nesting is over the limit of 100"),
            ("wait" + " A" * 10000, "limit of 10000 tokens"),
            ("?\n" * 1000, "k.visaasm:100: error: the limit of 100 errors"),
        ]:
            self.assertIn(message, self.fmt(text, status=2).stderr)
        self.fmt(".kernel_attr A=1" + "+1" * 4990 + "\n" + MOVE * 100000, "--check")


DECLARATIONS = """.version 4.1
.decl D v_type=G type=d num_elts=64
.decl U v_type=G type=UD num_elts=64
.decl F v_type=G type=f num_elts=64
.decl P v_type=P num_elts=32
"""


@needs_visa
class Annotations(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.home = folder.name
        subprocess.run([QCODE, "import", VISA_PAGES], env={"QCODE_HOME": cls.home}, check=True, capture_output=True)

    def setUp(self):
        super().setUp()
        self.environment["QCODE_HOME"] = self.home

    def annotated(self, lines, status=0):
        return self.records("annotate", self.write("k.visaasm", DECLARATIONS + "\n".join(lines)), status=status)

    def test_what_a_channel_computes(self):
        cases = [
            ("add (M1, 8) D(0,0)<1> D(0,8)<1;1,0> (-)D(1,3)<0;1,0>", "ADD.d", "D.d[i] = D.d[i + 8] + (-D(1,0).d[3])"),
            ("(!P) add.sat (M5, 16) F(0,0)<1> (abs)F(0,0)<1;1,0> 0x3fc00000:f", "ADD.f",
             "F.f[i] = abs(F.f[i]) + 1.5 (where !P[i + 16]) (with sat)"),
            ("mov (M1, 8) F(0,0)<2> U(0,0)<8;8,1>", "MOV.f.ud", "F.f[i * 2] = U.ud[i]"),
            ("cmp.lt (M3, 8) P U(0,0)<1;1,0> 4:ud", "CMP.lt.bool.ud", "P[i + 8] = U.ud[i] < 4:ud"),
            ("cmp.ne (M1, 1) D(0,0)<1> F(0,1)<1;1,0> 0.0:f", "CMP.ne.f", "D.d[0] = all_ones_if(F.f[1] != 0.0:f)"),
            ("(P.any) sel (M1, 8) D(0,0)<1> 1:d 2:d", "SEL.d", "D.d[i] = any(P[i]) ? 1:d : 2:d"),
            ("exp (M1, 8) F(0,0)<1> F(0,0)<1;1,0>", "EXP.f", "F.f[i] = 2.0 ** F.f[i]"),
            ("cbit (M1, 8) U(0,0)<1> r[A(0),4]<1,0>:ud", "CBIT.ud", "U.ud[i] = count_ones((r[A(0),4]<1,0>:ud)[i])"),
            ("mov (M1_NM, 1) U(0,0)<1> P", "MOV.bool", "U.ud[0] = P"),
        ]
        found = self.annotated(line for line, _, _ in cases)
        self.assertEqual([(each["text"], each["op"], each["computes"]) for each in found], cases)
        self.assertEqual(found[0]["operands"],
                         {"dst": "D(0,0)<1>", "src0": "D(0,8)<1;1,0>", "src1": "(-)D(1,3)<0;1,0>"})

    def test_a_region_is_its_rows_of_elements(self):
        regions = [(size, vertical, width, horizontal) for size in (1, 4, 16) for vertical in (0, 1, 4, 8)
                   for width in (1, 2, 4) for horizontal in (0, 1, 2) if width <= size]
        found = self.annotated(f"mov (M1, {size}) D(0,0)<1> U(0,5)<{v};{w},{h}>" for size, v, w, h in regions)
        for (size, vertical, width, horizontal), record in zip(regions, found, strict=True):
            index = re.search(r"U\.ud\[(.*)\]", record["computes"])[1].replace("/", "//")
            rows = [5 + row * vertical + column * horizontal for row in range(size // width) for column in range(width)]
            self.assertEqual([eval(index, {"i": i}) for i in range(size)], rows, record["text"])

    def test_a_scope_hides_a_declaration(self):
        move = "mov (M1, 8) D(0,0)<1> D(0,0)<1;1,0>"
        found = self.annotated(["{", ".decl D v_type=G type=hf num_elts=8", move, "}", move])
        self.assertEqual([each["op"] for each in found], ["MOV.hf", "MOV.d"])

    def test_no_formula_is_guessed(self):
        for record in self.annotated(["bfe (M1, 8) X(0,0)<1> X(0,0)<1;1,0> 1:d 1:d", "setp (M1_NM, 8) P 1:ud",
                                      "sad2 (M1, 8) U(0,0)<1> 1:ub 1:ub", "svm_block_st (1) U(0,0)<0;1,0> D.0"]):
            self.assertNotIn(" = ", record["computes"])
        self.assertIn("k.visaasm:6:13: warning: 'X' is not declared", self.qcode("annotate", "k.visaasm").stderr)

    def test_the_text_is_kept_and_comments_are_replaced(self):
        original = SAMPLE.replace("\n", "\r\n").replace('"k.cl"', '"a // qcode: b"').encode()
        run = [QCODE, "annotate", "-"]
        once = subprocess.run(run, input=original, env=self.environment, capture_output=True)
        self.assertEqual(once.returncode, 1)
        self.assertEqual(re.findall(rb"no instruction '(.*)'", once.stderr), [b"raw_sendg.ugm"])
        self.assertEqual(re.sub(rb' +// qcode: (?!b")[^\r]*', b"", once.stdout), original)
        self.assertEqual(once.stdout.count(b"// qcode: "), 1 + 20)
        twice = subprocess.run(run, input=once.stdout, env=self.environment, capture_output=True)
        self.assertEqual(twice.stdout, once.stdout)

    def test_errors_leave_their_lines_alone(self):
        found = self.annotated(["mov (M1, 8", "ret (M1, 1)"], status=2)
        self.assertEqual([(each["line"], each["op"]) for each in found], [(7, "RET")])
        for option, message in [("--isa", "for visa, not for rdna4"), ("--port-to", "qcode diff visa core-rdna4")]:
            self.assertIn(message, self.qcode("annotate", "k.visaasm", option, "core-rdna4", status=2).stderr)
        self.use_empty_home()
        self.assertIn("qcode import", self.qcode("annotate", "k.visaasm", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
