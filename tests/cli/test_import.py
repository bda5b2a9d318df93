"""qcode import: an invented manual in many shapes, bad files, and AMD's manuals where they are present."""

import hashlib
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import toy_manual as toy
from harness import MANUALS, Case, needs_manuals

EXPECTED = f"""qcode-isa 1
name rdna9
like rdna9
title "RDNA9" Instruction Set Architecture
date 1-April-2031

instruction V_TWICE_U32 VOP3 1
  section 2.1
  page 5
  description Doubles a number, in a sentence that is long enough to run over the end of its line and on to the next.
  code
    tmp = S0.u32;
    // it's "easy"
    D0.u32 = tmp + tmp
  note-code
    v_twice_u32 v0, v1
  example
    V_TWICE_U32(0x2) => 0x4
  notes
    Ways to use it:
    • on odd days, and
    on even ones
    x = 1

instruction V_TALLY_U32 VOP3 2
  section 2.1
  page 6
  description
    MODE = SIMM16[0]
    Picks one of two ways.
  code
    {toy.LONG} S0.u32[8]
  code
    SCC = 1'0U

instruction V_CARRY_U32 VOP3SD 3
  section 2.1
  page 6
  description Has no code.

instruction V_CLIP_U32 VOP3 4
  section 2.1
  page 6
  code
    if S0.u32 > 9U then
        if S1.u32 > 9U then
            D0.u32 = 9U
        endif
    endif

instruction V_DUAL_IDLE VOPDX 0
  section 2.2.1
  page 7

instruction V_DUAL_IDLE VOPDY 0
  section 2.2.2
  page 7

instruction DS_PEEK_B32 DS 2
  section 2.3
  page 7

instruction GLOBAL_PEEK_B32 GLOBAL 9
  section 2.4
  page 8
  code
    VDATA.b32 = MEM[ADDR].b32

encoding VOP3
  section 1.1.1
  page 1
  field VDST 7:0
    meaning
      Where it goes.
      0-255 A register.
  field OP 25:16
    meaning What to do.
  field ENCODING 31:26 = 0x35
    meaning 'b110_101
  opcode V_TWICE_U32 1
  opcode V_TALLY_U32 2
  opcode V_CLIP_U32 4

encoding VOP3SD
  section 1.1.2
  page 3
  field SDST 14:8
    meaning The carry.
  field ENCODING 31:24 = 0xd7
    meaning Must be: 11010111
  opcode V_CARRY_U32 3

encoding VOPDX
  section 1.1.3
  page 3
  field ENCODING 31:31 = 0x0
    meaning 'b0
  opcode V_DUAL_IDLE 0

encoding VOPDY
  section 1.1.3
  page 3
  field ENCODING 31:31 = 0x0
    meaning 'b0
  opcode V_DUAL_IDLE 0

encoding DS
  section 1.1.4
  page 4
  field OP 1:0
    meaning
      One of:
      2: DS_PEEK_B32
  opcode DS_PEEK_B32 2

encoding GLOBAL
  section 1.2.1
  page 4
  field SEG 17:16 = 0x2
    meaning Kind: 0 = flat, 2 = global.
  field ENCODING 31:29 = 0x5
    meaning Flat='b100, Global='b101
  opcode GLOBAL_PEEK_B32 9

end
"""
TEXT = toy.as_text(toy.pages())
PDF = toy.as_pdf(toy.pages())
RESAVERS = {
    "object streams": "qpdf --object-streams=generate IN OUT",
    "linearised": "qpdf --linearize IN OUT",
    "uncompressed": "qpdf --stream-data=uncompress IN OUT",
    "Ghostscript": "gs -q -sDEVICE=pdfwrite -o OUT IN",
    "cairo": "pdftocairo -pdf IN OUT",
}


def without(keys, isa):
    return re.sub(rf"^ *({keys}) .*\n", "", isa, flags=re.M)


def instructions(isa):
    return re.split(r"\nencoding |\nend\n", isa[isa.index("\ninstruction ") :])[0]


class ImportCase(Case):
    maxDiff = 2000

    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def imported(self, content, *options):
        """The ISA file, less its hash. What was printed on standard error is left in self.warnings."""
        path = content if isinstance(content, Path) else self.write("manual", content)
        result = self.qcode("import", path, *options)
        self.warnings = result.stderr
        return without("sha256", Path(result.stdout.split()[-1]).read_text())

    def refused(self, content, message):
        result = self.qcode("import", self.write("bad", content), status=2)
        self.assertRegex(result.stderr, f"bad(:1)?: error: .*{message}")
        self.assertFalse((self.folder / "home").exists())

    def convert(self, command, source):
        words = command.split()
        if not shutil.which(words[0]):
            self.skipTest(f"{words[0]} is not installed")
        places = {"IN": source, "OUT": self.folder / "converted"}
        subprocess.run([places.get(word, word) for word in words], check=True, capture_output=True)
        return places["OUT"]


class Shapes(ImportCase):
    def test_text_and_pdf(self):
        for content in TEXT, PDF, b"junk before the header\n" + PDF:
            self.assertEqual(self.imported(content), EXPECTED)
            self.assertEqual(self.warnings, "")

    def test_text_as_people_save_it(self):
        variants = {
            "CRLF": TEXT.replace("\n", "\r\n"),
            "byte order mark": "\ufeff" + TEXT,
            "no form feeds": TEXT.replace("\f", ""),
            "tabs": re.sub(r"(?m)^ {8}", "\t", TEXT),
            "no-break spaces": TEXT.replace(" ", "\xa0"),
            "curly quotes": re.sub(r'"(\w+)"', "\u201c\\1\u201d", TEXT).replace("'", "\u2019"),
            "ligatures": TEXT.replace("fl", "\ufb02"),
            "trailing spaces": TEXT.replace("\n", "  \n"),
        }
        for name, text in variants.items():
            with self.subTest(name):
                self.assertEqual(self.imported(text), EXPECTED)

    def test_text_without_page_furniture(self):
        text = toy.as_text(toy.COVER + [page + [None] for page in toy.MICROCODE + toy.INSTRUCTIONS])
        self.assertEqual(self.imported(text.replace("\f", "")), without("page", EXPECTED))

    def test_pdf_saved_again(self):
        for name, command in RESAVERS.items():
            with self.subTest(name):
                self.assertEqual(self.imported(self.convert(command, self.write("toy.pdf", PDF))), EXPECTED)

    def test_pages_left_out_of_other_chapters(self):
        pages = toy.pages([toy.prose("Some other chapter.")] * 3 + toy.MICROCODE + [[]] + toy.INSTRUCTIONS)
        self.assertEqual(without("page", self.imported(toy.as_text(pages[:2] + pages[3:]))), without("page", EXPECTED))

    def test_one_chapter_alone(self):
        chapter = toy.pages()[-len(toy.INSTRUCTIONS) :]
        for content in toy.as_text(chapter), toy.as_pdf(chapter):
            self.assertEqual(instructions(self.imported(content)), instructions(EXPECTED))
            self.assertRegex(self.warnings, "warning: this is a part of a manual.*no encodings")

    def test_a_comment_takes_its_wrapped_words_but_no_statement(self):
        comment = "// " + "word " * 19 + "and"
        for rest, joint in ("more words", " "), ("return tmp", "\n    "), ("D0 = 1", "\n    "):
            text = TEXT.replace("VDATA.b32 = MEM[ADDR].b32", f"{comment}\n  {rest}")
            self.assertIn(comment + joint + rest, self.imported(text))


class Names(ImportCase):
    def test_record(self):
        (record,) = self.records("import", self.write("toy.pdf", PDF))
        self.assertEqual(record["sha256"], hashlib.sha256(PDF).hexdigest())
        self.assertEqual((record["isa"], record["entries"], record["encodings"]), ("rdna9", 8, 6))
        self.assertEqual(record["path"], str(self.folder / "home/isa/rdna9.isa"))

    def test_name_and_like(self):
        self.assertIn("name mine\nlike rdna9\n", self.imported(TEXT, "--isa", "Mine"))
        self.assertIn("name other\nlike rdna9\n", self.imported(TEXT, "--isa", "other", "--like", "MINE"))
        self.assertIn("name rdna9\nlike rdna4\n", self.imported(TEXT, "--like", "core-rdna4"))

    def test_a_title_that_names_a_product(self):
        text = TEXT.replace("RDNA9", "Toy X1")
        self.refused(text, "--isa NAME")
        self.assertIn("name cdna7\n", self.imported(text.replace("Reference Guide", "For CDNA 7")))

    def test_bad_names(self):
        path = self.write("toy.txt", TEXT)
        for name in "../up", "", "a b", "CORE-rdna4", "x" * 65:
            self.assertIn("cannot name an ISA", self.qcode("import", path, "--isa", name, status=2).stderr)
        self.assertIn("one manual", self.qcode("import", path, path, "--isa", "x", status=2).stderr)
        self.assertIn("an earlier file", self.qcode("import", path, path, status=2).stderr)

    def test_a_bad_file_stops_no_other_and_replaces_nothing(self):
        result = self.qcode("import", "absent", self.write("a", TEXT), self.write("b", TEXT[:-400]), status=2)
        self.assertRegex(result.stderr, "(?s)absent: error: cannot read.*b: error: the manual is cut off")
        self.assertEqual(without("sha256", (self.folder / "home/isa/rdna9.isa").read_text()), EXPECTED)


class BadFiles(ImportCase):
    def test_incomplete(self):
        pages = toy.pages()
        self.refused(PDF[: len(PDF) // 2], "PDF is cut off")
        self.refused(toy.as_pdf(pages[:-1]), "cut off after page 7 of 8")
        self.refused(toy.as_text(pages[:6] + pages[7:]), "pages are missing .* after page 5")
        with_picture = toy.pages(toy.MICROCODE + toy.INSTRUCTIONS[:2] + [[]] + toy.INSTRUCTIONS[2:])
        self.refused(toy.as_text(with_picture[:6] + with_picture[7:]), "pages are missing .* after page 5")
        self.refused(toy.as_text(pages[:5]), "'Instructions' is missing")
        self.refused(toy.as_text(toy.COVER + toy.MICROCODE + toy.INSTRUCTIONS[:-1]), "GLOBAL_PEEK_B32.*missing")
        contents = [toy.prose("2. Instructions . . . . 5", "2.5. More Instructions . . . . 9")]
        self.refused(toy.as_text(toy.COVER + contents + toy.INSTRUCTIONS), "cut off before section 2.5")

    def test_tables_that_cannot_be_read(self):
        self.refused(TEXT.replace("Reserved", "see below"), "section 1.1.1.*not a row of opcodes")
        self.refused(TEXT.replace("[25:16]", "[25,16]"), "section 1.1.1.*not a field")

    def test_other_kinds_of_file(self):
        older = toy.prose("Chapter 2. Instructions") + toy.prose("2.1. SOP2 Instructions")
        older += toy.table(None, (0, 10, 30), ("Opcode", "Name", "Description"), ("0", "S_TWICE", "D.u = 2 * S0.u."))
        self.refused(toy.as_pdf(toy.pages([older])), "older AMD manual")
        self.refused(toy.as_pdf([toy.prose("Acme Instruction Set Architecture") + toy.entry("AD_D", 1)]), "not an AMD")
        self.refused(toy.pdf_of([toy.stream(b"q BI /W 1 /H 1 ID ( EI Q")]), "it is a scan")
        self.refused(re.sub(" +", " ", TEXT), "pdftotext -layout")
        self.refused("", "no text")
        self.refused("<html>Please sign in</html>", "web page")
        self.refused(EXPECTED, "already an ISA file")
        self.refused(TEXT.encode("utf-16"), "UTF-16")

    def test_encrypted(self):
        for options in "", "--object-streams=generate":
            locked = self.convert(f"qpdf {options} --encrypt user owner 256 -- IN OUT", self.write("toy.pdf", PDF))
            self.refused(locked.read_bytes(), "encrypted.*qpdf --decrypt")

    def test_damaged(self):
        start = PDF.index(b"stream\n") + 20
        self.refused(PDF[:start] + bytes(8) + PDF[start + 8 :], "does not decompress")
        self.refused(PDF[:start] + b"extra" + PDF[start:], "damaged")
        self.refused(toy.pdf_of([b"[9 0 R]"]), "a stream is missing")
        self.refused(PDF.replace(b"[/FlateDecode]", b"[/LZWDecode  ]"), "compressed in a way")
        font = b"<< /BaseFont /Courier /Encoding << /Differences [61 /glyph7] >> >>"
        page = b"<< /Contents 3 0 R /Resources << /Font << /F %s >> >> >>" % font
        unmapped = toy.pdf_file([b"<< /Pages 2 0 R >>", page, toy.stream(b"BT /F 9 Tf (a=b) Tj ET")])
        self.refused(unmapped, "does not say which characters")

    def test_loops_and_limits(self):
        catalogue = b"<< /Pages 2 0 R >>"
        form = toy.stream(b"/X Do", b"/Subtype /Form")
        self.refused(toy.pdf_file([catalogue, b"<< /Kids [2 0 R] >>"]), "loop")
        self.refused(toy.pdf_file([catalogue, b"3 0 R", b"2 0 R"]), "loop")
        self.refused(toy.pdf_file([catalogue, b"[" * 100000]), "nest deeper")
        self.refused(toy.pdf_file([catalogue], b"/Prev XREF"), "loop")
        self.refused(toy.pdf_of([form], b"/XObject << /X 3 0 R >>"), "loop")
        self.refused(toy.pdf_of([toy.stream(b"q " * 100)]), "nest deeper")
        self.refused(toy.pdf_of([toy.stream(bytes(33 << 20))]), "over the limit of 32 MiB")
        doubling = [b"<< /Kids [%d 0 R %d 0 R] >>" % (i, i) for i in range(3, 30)]
        self.refused(toy.pdf_file([catalogue, *doubling, b"<< >>"]), "more than the limit of 512 MiB")
        self.refused("a\n" * 2000001, "limit of 2000000 lines")


@needs_manuals
class Manuals(ImportCase):
    def test_counts_and_tables(self):
        counts = {"rdna3": (1464, 1138), "rdna3.5": (1522, 1196), "rdna4": (1566, 1260), "cdna4": (1573, 1232)}
        # The manuals' own faults: an opcode with no entry, and two that the table has the wrong way round.
        disagreements = {
            "rdna4": {("S_WAIT_ALU", "SOPP", "8")},
            "rdna3": {(op, "LDSDIR", number) for op in ("LDS_PARAM_LOAD", "LDS_DIRECT_LOAD") for number in "01"},
        }
        for name, path in MANUALS.items():
            with self.subTest(name):
                isa = self.imported(path)
                self.assertIn(f"\nname {name}\n", isa)
                entries = re.findall(r"^instruction (\S+) (\S+) (\d+)$", isa, re.M)
                self.assertEqual((len(entries), len({entry[0] for entry in entries})), counts[name])
                self.assertNotRegex(instructions(isa), r"Instruction Set Architecture|\d+ of \d{3}")
                rows = set()
                for encoding in isa.split("\nencoding ")[1:]:
                    opcodes = re.findall(r"^  opcode (\S+) (\d+)$", encoding, re.M)
                    rows |= {(op, encoding.split()[0], number) for op, number in opcodes}
                    if opcodes:
                        self.assertRegex(encoding, r"\n  field ENCODING 31:\d+ = ")
                        self.assertRegex(encoding, r"\n  field OP[XY]? ")
                self.assertEqual(rows ^ set(entries), disagreements.get(name, set()))

    def test_pdf_and_its_layout_text_agree(self):
        for name in "rdna3", "rdna3.5":
            with self.subTest(name):
                text = self.convert("pdftotext -layout IN OUT", MANUALS[name])
                self.assertTrue(self.imported(MANUALS[name]).split() == self.imported(text).split())

    def test_instruction_chapter_alone(self):
        for name in "rdna4", "cdna4", "rdna3.5":
            path = self.convert("pdftotext -layout IN OUT", MANUALS[name]) if name == "rdna3.5" else MANUALS[name]
            text = path.read_text()
            chapter = re.search(r"^Chapter \d+\. Instructions\n.*?(?=^Chapter |\Z)", text, re.M | re.S)[0]
            self.assertTrue(instructions(self.imported(chapter, "--isa", name)) == instructions(self.imported(text)))

    def test_cut_anywhere(self):
        for name in "rdna4", "cdna4":
            text = MANUALS[name].read_bytes()
            for percent in 10, 35, 60, 90, 99, 99.9:
                self.refused(text[: int(len(text) * percent / 100)], "cut off|missing")


if __name__ == "__main__":
    unittest.main()
