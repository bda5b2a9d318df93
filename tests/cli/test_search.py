"""One search by words, on the command line and in the pages' own script, and how the pages behave around it."""

import random
import re
import unittest
from urllib.parse import quote

from browser import ENTER, TAB, Browser, needs_browser
from harness import EXHAUSTIVE, Case, at_hand, needs_manuals

SHIFT = "\ue008"
FILLERS = 80
BIT_FIELDS = "".join(f"  field F{bit} {bit}\n" for bit in range(8, 16))
# Name, description and text. Only the first ISA has the names that end in OLD.
INSTRUCTIONS = [
    ("DS_NOP", "Idles.", ""),
    ("S_DOZE", "Rests, as 0 or more S_NOP would.", ""),
    ("S_NOP", "Idles.", ""),
    ("V_ADD_F32", "Sums two floats.", "D0.f32 = S0.f32 + S1.f32"),
    ("V_FUSE_F32", "A fused multiply add.", ""),
    ("V_BOTH_F32", "Add, and afterwards multiply.", ""),
    ("V_SCAN_U32", 'Counts leading "0" bits.', ""),
    ("V_ACCVGPR_READ", "Größe 大小\u00a0in\u2011place.", ""),
    ("ADD", "Plain, like V_ELSEWHERE_B32.", ""),
    ("V_SLIP_U32", "Has two slips.", "D0.u32 = Absent;\nSCC = Missing"),
    ("V_WORDY_B32", "Has a sentence " + "that goes on and on " * 6, "D0.u32 = ~S0.u32"),
    ("V_TWICE_OLD", "Doubles.", "D0.u32 = S0.u32 * 2U"),
    *((f"V_FILL{number}_B32", f"Filler number {number}.", f"D0.u32 = {number}U") for number in range(FILLERS)),
]
ASSEMBLY = [
    "v_add_f32_dpp",
    "V_ADD_F32_E64_DPP",
    "v_add_f32_sdwa v0, v1, v2 dst_sel:WORD_1",
    "\tv_add_f32_e64 v0, -v1, |v2| clamp ; qcode: v0 = v1 + v2",
    ".LBB0_1: v_add_f32 v0, 1.0, v2    // 000000001600: 060004F2",
    "one:v_add_f32",
]
ODD = ["", "+", "_", "_dpp", "s", "ßs", "éés", '"0"', '"1""0"', "GRÖßE", "größe", "大", "\ufeffidles", "a\U0001f600"]
TYPE = "(e => (e.value = arguments[0], e.dispatchEvent(new Event('input'))))(document.getElementById('search'))"
HITS = "[...document.querySelectorAll('#hits:not([hidden]) th a')].map(link => link.textContent)"


def isa_text(name, instructions):
    text = f"qcode-isa 1\nname {name}\nlike rdna4\n"
    for number, (op, description, code) in enumerate(instructions):
        text += f"instruction {op} VOP3 {number}\n  description {description}\n"
        text += "  code\n" + "".join(f"    {line}\n" for line in code.splitlines()) if code else ""
    return text + "encoding VOP3\n  field OP 25:16\n  field ENCODING 31:26 = 0b110101\n" + BIT_FIELDS + "end\n"


class Library(Case):
    def add_toys(self):
        self.use_empty_home()
        self.write("home/isa/one.isa", isa_text("one", INSTRUCTIONS))
        later = [(op.replace("OLD", "NEW"), text.replace("Sums", "Totals"), code) for op, text, code in INSTRUCTIONS]
        self.write("home/isa/two.isa", isa_text("two", later))

    def found(self, query):
        lines = self.qcode("search", "--limit", 0, "--", query, status=(0, 1, 2)).stdout.splitlines()
        return [line.split()[0] for line in lines]


class OnTheCommandLine(Library):
    def setUp(self):
        super().setUp()
        self.add_toys()

    def test_a_name_comes_before_longer_names_and_mentions(self):
        for query in ("s_nop", "s_nop 0"):
            self.assertEqual(self.found(query), ["S_NOP", "DS_NOP", "S_DOZE"])

    def test_assembly(self):
        for line in ASSEMBLY:
            self.assertEqual(self.found(line), ["V_ADD_F32"], line)
        self.assertEqual(self.found("v_scan_u32 v0, v1 :: v_add_f32 v1, v2, v3"), ["V_SCAN_U32", "V_ADD_F32"])
        self.assertEqual(self.found("v_accvgpr_read_b32 v0, a1"), ["V_ACCVGPR_READ"])

    def test_a_name_that_is_also_english_hides_no_other_word(self):
        self.assertEqual(self.found("add")[0], "ADD")
        self.assertEqual(self.found("add floats"), ["V_ADD_F32"])

    def test_punctuation_plurals_and_phrases(self):
        for query in ("multiply-add", "Multiply\u00a0add", "multiply\u2013adds"):
            self.assertEqual(self.found(query), ["V_FUSE_F32", "V_BOTH_F32"], query)
        self.assertEqual(self.found("leading zeros"), ["V_SCAN_U32"])
        for query in ("größe", "大小", "in place"):
            self.assertEqual(self.found(query), ["V_ACCVGPR_READ"], query)
        self.qcode("search", "+", status=1)

    def test_every_description_of_a_name_counts(self):
        for word in ("Sums", "Totals"):
            (record,) = self.records("search", word)
            self.assertEqual((record["description"], record["isas"]), (f"{word} two floats.", ["two", "one"]))


@needs_manuals
class InTheManuals(Library):
    def test_what_people_look_for_is_near_the_top(self):
        wanted = {"leading zeros": "V_CLZ_I32_U32", "multiply-add": "V_FMA_F32", "square root": "V_SQRT_F32"}
        for query, name in wanted.items():
            self.assertIn(name, self.found(query)[:5], query)
        for query, name in {"s_nop": "S_NOP", "barrier": "S_BARRIER", "v_add_f32_dpp": "V_ADD_F32"}.items():
            self.assertEqual(self.found(query)[0], name)


class InstructionPages(Case):
    def test_each_gives_the_evidence_that_list_does(self):
        isa = at_hand("rdna4")
        self.qcode("site", "-o", "site", "--quick", isa)
        levels = {record["op"]: record["evidence"] for record in self.records("list", isa)}
        self.assertGreater(len(set(levels.values())), 2)
        for op, level in levels.items():
            page = (self.folder / f"site/isa/{isa}/{op}.html").read_text()
            self.assertEqual(re.findall(r"<h2>Effects</h2>.*?<dt>evidence</dt><dd>(\w+)", page, re.S), [level], op)


@needs_browser
class InBrowser(unittest.TestCase):
    """The pages are made once, and only read."""

    @classmethod
    def setUpClass(cls):
        cls.toys = Library()
        cls.addClassCleanup(cls.toys.doCleanups)
        cls.toys.setUp()
        cls.toys.add_toys()
        cls.toys.qcode("site", "-o", "site")
        cls.site = cls.toys.folder / "site"
        cls.index, cls.errata = cls.site / "index.html", cls.site / "errata/one.html"
        cls.diff = cls.site / "diff/one+two.html"
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.messages(), [])

    def hits(self, query):
        return self.browser.value(f"({TYPE}, {HITS})", query)

    def is_in_sight(self, element):
        """Whether the start of an element is in the window, with nothing over it."""
        on_top = "(box => document.elementFromPoint(box.left + 2, box.top + 2))(e.getClientRects()[0])"
        return self.browser.value(f"(e => e.contains({on_top}))({element})")

    def test_the_site_agrees_with_the_command(self):
        self.browser.open(self.index)
        words = ["s_nop", "s_nop 0", "add", "add floats", "multiply-add", "leading zeros", "totals", "fill", "1 filler"]
        for query in [*words, "v_accvgpr_read_b32 v0", "twice", "v_twice_new", *ASSEMBLY, *ODD]:
            self.assertEqual(self.hits(query), self.toys.found(query), query)
        self.assertEqual(self.hits("sums"), ["V_ADD_F32"])
        self.assertEqual(self.browser.texts("#hits th span"), ["Sums two floats."])

    def test_the_site_of_whole_isas_agrees_with_the_command(self):
        library = Library()
        self.addCleanup(library.doCleanups)
        library.setUp()
        library.qcode("site", "-o", "site", "--quick")
        records = library.records("search", "e", "--limit", 0)
        queries = ["leading zeros", "multiply-add", "s_nop", "v_fma_mix_f32 v0", *ASSEMBLY]
        chance = random.Random(1)
        for record in chance.sample(records, 500 if EXHAUSTIVE else 12):
            words = re.sub("=", " ", record["description"]).split() or ["x"]
            start, name = chance.randrange(len(words)), record["op"].lower()
            queries += [" ".join(words[start:][: chance.randint(1, 3)]), name[chance.randrange(3):][:12]]
        self.browser.open(library.folder / "site/index.html")
        for query in queries:
            self.assertEqual(self.hits(query), library.found(query), query)

    def test_enter_opens_the_best_hit(self):
        self.browser.open(self.index)
        self.browser.press("/s_nop" + ENTER)
        self.browser.element("article")
        self.assertEqual(self.browser.texts("h1"), ["S_NOP"])
        self.browser.open(self.diff)
        self.browser.press("/s_nop" + ENTER)
        self.assertEqual(self.browser.texts("[open] > summary .name"), ["S_NOP"])

    def test_reports_take_the_same_queries(self):
        wanted = {line: "V_ADD_F32" for line in ASSEMBLY} | {"leading zeros": "V_SCAN_U32", "s_nop 0": "S_NOP"}
        wanted["v_elsewhere_b32 v0, v1"] = "ADD"
        self.browser.open(self.diff)
        for query, name in wanted.items():
            self.browser.value(TYPE, query)
            self.assertIn(name, self.browser.texts(".name"), query)
            self.assertLess(len(self.browser.texts(".name")), 4, query)

    def test_hits_come_into_sight(self):
        for width in (1280, 390):
            for page, first in (self.index, "#hits th a"), (self.diff, "[data-tags]:not([hidden]) > summary"):
                element = f"document.querySelector('{first}')"
                self.browser.open(page, width=width, height=500)
                self.browser.value("scrollTo(0, 1500)")
                self.browser.press("/fill")
                self.assertTrue(self.is_in_sight(element), (page, width))
                self.browser.open(page, "?q=" + quote("leading zeros"), width=width, height=500)
                self.assertTrue(self.is_in_sight(element), (page, width))

    def test_the_focus_stays_clear_of_what_sticks_to_the_top(self):
        strokes = [{"type": "keyDown", "value": SHIFT}, {"type": "keyDown", "value": TAB},
                   {"type": "keyUp", "value": TAB}, {"type": "keyUp", "value": SHIFT}]
        lists = (self.index, "", "#instructions a"), (self.index, "?q=fill", "#hits a"), (self.diff, "", "summary")
        for page, suffix, stops in lists:
            self.browser.open(page, suffix, height=300)
            self.browser.value(f"[...document.querySelectorAll('{stops}')].at(-1).focus()")
            for step in range(16):
                self.browser.ask("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]})
                self.assertTrue(self.is_in_sight("document.activeElement"), (page, suffix, step))

    def test_a_link_to_an_instruction_opens_all_its_findings(self):
        findings = [each for each in self.toys.records("errata", "one", status=1) if each["op"] == "V_SLIP_U32"]
        self.assertGreater(len(findings), 1)
        for suffix in ("#V_SLIP_U32", "?show=low#v_slip_u32"):
            self.browser.open(self.errata, suffix, height=400)
            self.assertEqual(self.browser.texts("[open] > summary .name"), ["V_SLIP_U32"] * len(findings))
            self.assertTrue(self.is_in_sight("document.querySelector('[open] > summary')"))

    def test_on_a_phone_an_opened_summary_is_whole(self):
        is_cut = "(e => e.scrollWidth > e.clientWidth)(document.querySelector('[data-tags]:not([hidden]) .gist'))"
        self.browser.open(self.diff, "?q=wordy", width=390)
        self.assertTrue(self.browser.value(is_cut))
        self.browser.click("[data-tags]:not([hidden]) .name")
        self.assertFalse(self.browser.value(is_cut))

    def test_bit_numbers_stand_apart(self):
        boxes = "[...document.querySelectorAll('.cell > small > span')].map(e => e.getBoundingClientRect().toJSON())"
        for width in (390, 740, 1280):
            self.browser.open(self.site / "isa/one/V_ADD_F32.html", width=width)
            numbers = self.browser.value(boxes)[4:12]
            self.assertEqual(self.browser.texts(".cell > small")[2:10], [str(bit) for bit in range(15, 7, -1)])
            for before, after in zip(numbers, numbers[1:]):
                self.assertGreaterEqual(max(after["left"] - before["right"], after["top"] - before["bottom"]), 4, width)


if __name__ == "__main__":
    unittest.main()
