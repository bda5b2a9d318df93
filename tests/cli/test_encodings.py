"""Text is UTF-8 unless --encoding names another encoding, and a PDF's fonts say what theirs is."""

import gzip
import re
import unittest
import zlib
from pathlib import Path
from unittest import mock

import toy_manual as toy
from harness import Case

CODE = bytes.fromhex("ff0400060000c03f")
ROW = '{"isa":"core-rdna4","op":"V_MOV_B32","in":{"S0":"1"},"want":{"D0":"1"},"by":"Zoë"}\n'
PSEUDOCODE = "// by Zoë\nD0.u32 = S0.u32 + 1U\n"
ASSEMBLY = "s_mov_b32 s9, 5 ; by Zoë\ns_endpgm\n"


class TextFiles(Case):
    def same_in_every_encoding(self, name, text, *arguments):
        self.write(name, text)
        wanted = self.qcode(*arguments).stdout
        for codec, encoding in ("utf-16", "UTF-16"), ("utf-16-be", "utf-16be"), ("cp1252", "windows-1252"):
            with self.subTest(arguments[0], encoding=encoding):
                self.write(name, text.encode(codec))
                said = self.qcode(*arguments, status=2).stderr
                self.assertRegex(said, f"{name}:1: error: the byte 0x.. is not UTF-8 text.*--encoding")
                self.assertEqual(self.qcode(*arguments, "--encoding", encoding).stdout, wanted)

    def test_pseudocode(self):
        for arguments in ("fmt", "a.qc"), ("check", "a.qc"), ("eval", "a.qc", "S0=1"), ("prove", "a.qc", "a.qc"):
            self.same_in_every_encoding("a.qc", PSEUDOCODE, *arguments)

    def test_vectors(self):
        self.same_in_every_encoding("rows", ROW, "test", "rows", "--engine", "interp")
        self.same_in_every_encoding("rows", ROW, "errata", "core-rdna4", "--op", "V_MOV_B32", "--alone", "--vectors",
                                    "rows")

    def test_assembly_and_hex(self):
        self.same_in_every_encoding("k.s", ASSEMBLY, "annotate", "k.s", "--isa", "core-rdna4")
        self.same_in_every_encoding("k.s", ASSEMBLY, "run", "k.s", "--isa", "core-rdna4", "--groups", 1, "--threads", 1,
                                    "--trace")
        self.same_in_every_encoding("code", "060004ff 3fc00000 # Zoë\n", "decode", "core-rdna4", "code")

    def test_the_message_names_the_line_and_the_byte(self):
        self.write("a.qc", b"x = 1;\r\n\r\n// \xe9\r\nD0.u32 = x")
        self.assertIn("a.qc:3: error: the byte 0xe9 is not UTF-8", self.qcode("fmt", "a.qc", status=2).stderr)
        for name in "klingon", "", "UTF-8//IGNORE":
            self.assertIn("is not an encoding", self.qcode("fmt", "a.qc", "--encoding", name, status=2).stderr)

    def test_a_stored_corpus_keeps_a_stray_byte(self):
        self.write("corpus/mine.qc", b"// Zo\xeb\n@define\n@source none\nseven = 7\n")
        said = self.qcode("eval", self.write("a.qc", "D0.i32 = seven"), "--corpus", "corpus").stdout
        self.assertEqual(said, "D0 = 0x00000007\n")


class Hex(Case):
    def decoded(self, text, *options, status=0):
        result = self.qcode("decode", "core-rdna4", self.write("code", text), *options, status=status)
        return result.stderr if status else result.stdout

    def test_pasted_text_and_dumps(self):
        wanted = self.decoded(CODE, "--raw")
        self.assertIn("v_add_f32_e32 v0, 0x3fc00000, v2", wanted)
        for text, *options in (
            ("\xa0060004ff\xa0\xa03fc00000\xa0\n",),
            ("060004ff 3fc00000 # 浮動小数点数の加算\n",),
            ("00000000: ff04 0006 0000 c03f                      .......?\n",),
            ("00000000: ff 04 00 06  ....\n00000004: 00 00 c0 3f  ...?\n",),
            ("00000000: ff040006 0000c03f                    .......?\n", "--bytes"),
            ("00000000: 060004ff  3fc00000\n",),
            ("00000000: 060004ff 3fc00000                    .......?\n", "--words"),
        ):
            with self.subTest(text):
                self.assertEqual(self.decoded(text, *options), wanted)

    def test_no_header_is_listed_as_code(self):
        header = b"{'descr': '<u4', 'fortran_order': False, 'shape': (2,), }".ljust(117) + b"\n"
        self.assertEqual(self.decoded(b"\x93NUMPY\1\0\x76\0" + header + CODE), self.decoded(CODE, "--raw"))
        self.assertIn("this is compressed by gzip", self.decoded(gzip.compress(CODE), status=2))

    def test_causes(self):
        self.assertIn("the character U+200B is not hex", self.decoded("060004ff\u200b 3fc00000", status=2))
        self.assertIn("give --bytes for the output of xxd -g4", self.decoded("00000000: 2300b0bf  #...\n", status=2))
        self.assertIn("--encoding", self.decoded("060004ff # сложение".encode("utf-16"), status=2))
        self.assertIn("give --raw", self.decoded(bytes.fromhex("0000b0bf"), status=2))


class Manuals(Case):
    def imported(self, content, *options, status=0):
        self.use_empty_home()
        result = self.qcode("import", self.write("manual", content), "--like", "rdna4", "--replace", *options,
                            status=status)
        return result.stderr if status else re.sub("sha256 .*", "", Path(result.stdout.split()[-1]).read_text())

    def pdf_with(self, encoding, recode, stream=toy.stream):
        """The invented manual, with another /Encoding in its fonts and other bytes in its pages."""
        write_file = toy.pdf_file

        def pdf_file(objects, trailer):
            return write_file([body.replace(b"/WinAnsiEncoding", encoding) for body in objects], trailer)

        with mock.patch.multiple(toy, pdf_file=pdf_file, stream=lambda data: stream(recode(data))):
            return toy.as_pdf(toy.pages())

    def test_layout_text(self):
        text = toy.as_text(toy.pages())
        for encoding in "cp1252", "utf-16":
            self.assertIn("is not UTF-8 text", self.imported(text.encode(encoding), status=2))
            self.assertEqual(self.imported(text.encode(encoding), "--encoding", encoding), self.imported(text))

    def test_a_font_names_its_encoding(self):
        wanted = self.imported(toy.as_pdf(toy.pages()))
        for encoding in b"/MacRomanEncoding", b"<< /BaseEncoding /MacRomanEncoding /Differences null >>":
            pdf = self.pdf_with(encoding, lambda data: data.decode("cp1252").encode("mac_roman"))
            self.assertEqual(self.imported(pdf), wanted)
        self.assertIn("does not say which characters", self.imported(self.pdf_with(b"null", bytes), status=2))

    def test_a_null_is_an_absent_value(self):
        def plain(data):
            return b"<< /Length %d /Filter null >>\nstream\n%s\nendstream" % (len(data), data)

        def packed(data):
            data = zlib.compress(data)
            return b"<< /Length %d /Filter /FlateDecode /DecodeParms [null] >>\nstream\n%s\nendstream" % (
                len(data), data)

        wanted = self.imported(toy.as_pdf(toy.pages()))
        for stream in plain, packed:
            self.assertEqual(self.imported(self.pdf_with(b"/WinAnsiEncoding", bytes, stream)), wanted)


if __name__ == "__main__":
    unittest.main()
