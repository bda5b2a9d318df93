"""The diff and errata reports and the site: as files, and in a real browser. The ISAs are invented."""

import os
import pty
import subprocess
import unittest
from html.parser import HTMLParser
from urllib.parse import urlsplit

from browser import ENTER, TAB, Browser, needs_browser
from harness import QCODE, Case, read_terminal

MARKUP = "</pre></script><img src=x onerror='window.ran=1'>\"&amp;"
ODD_NAME = "../../../<B>\"&%41#?"
FITS = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
ENCODING = """encoding VOP3
  field VDST 7:0
  field A_LONG_NAME 8
  field OP 25:16
  field ENCODING 31:26 = 0b110101
  field SRC0 40:32
"""
# Name and text in the old ISA, then in the new one.
PAIRS = [
    ("V_KEEP_U32", "D0.u32 = S0.u32 + S1.u32", "V_KEEP_U32", "// respelt\nD0.u32 = S1.u32 + S0.u32"),
    (
        "V_STEP_F32",
        "if S1.u32 == 7U then\n  D0.f32 = 1.5F\nelse\n  D0.f32 = 4.0F\nendif",
        "V_STEP_F32",
        "// a new step\nif S1.u32 == 7U then\n  D0.f32 =\n    2.5F\nelse\n  D0.f32 = 4.0F\nendif",
    ),
    ("V_TWICE_U32", "D0.u32 = S0.u32 * 2U", "V_DOUBLE_U32", "D0.u32 = S0.u32 << 1U"),
    ("V_CARD_U32", "D0.u32 = S0.u32 ^ 5U", "V_CARD_U32", "D0.u32 = 5U ^ S0.u32"),
    ("V_SLIP_U32", "D0.u32 = S0.u32 | 9U", "V_SLIP_U32", "D0.u32 = S0.u32 & 9U"),
    ("V_GONE_U32", f"total = 11U; // {MARKUP}\nD0.u32 = Total", "V_FRESH_U32", "D0.u32 = 12U"),
    ("V_ODD_U32", f"// {MARKUP}\nD0.u32 = 13U", "V_ODD_U32", f"// {MARKUP}\nD0.u32 = 14U"),
    ("V_" + "LONG" * 24, "", "V_" + "LONG" * 24, ""),
]
CORRECTIONS = {"V_CARD_U32": "D0.u32 = S0.u32 ^ 6U", "V_SLIP_U32": "D0.u32 = S0.u32 | 9U"}


def isa_text(name, instructions):
    text = f"qcode-isa 1\nname {name}\nlike rdna4\ntitle {MARKUP}\n"
    for number, (op, code) in instructions:
        description = MARKUP if op == "V_ODD_U32" else f"Does a thing. Its number is n{number}."
        text += f"instruction {op} VOP3 {number}\n  description {description}\n"
        text += "  code\n" + "".join(f"    {line}\n" for line in code.splitlines()) if code else ""
    return text + ENCODING + "end\n"


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.addresses = [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.ids += [value for name, value in attrs if name == "id"]
        self.addresses += [value for name, value in attrs if name in ("href", "src", "action") and value != "data:,"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Toys(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.write("old.isa", isa_text("old", enumerate(pair[:2] for pair in PAIRS)))
        self.write("new.isa", isa_text("updated", zip([40, *range(1, 99)], (pair[2:] for pair in PAIRS))))
        sections = [
            f"@correction\n@op {op}\n@reason {MARKUP}\n@evidence inferred\n{code}\n"
            for op, code in CORRECTIONS.items()
        ]
        self.write("corpus/mine.qc", "\n".join(sections))
        self.qcode("pin", "corpus/mine.qc", "--isa", "new.isa")
        self.isas = ["old.isa", "new.isa", "--corpus", "corpus"]
        self.site = self.folder / "a/b/site"

    def make_site(self, *options, status=0):
        return self.qcode("site", "-o", self.site, *self.isas, *options, status=status)


class Files(Toys):
    def test_every_link_of_a_site_leads_to_a_page_and_an_anchor_inside_it(self):
        self.write("new.isa", (self.folder / "new.isa").read_text().replace("name updated", f"name {ODD_NAME * 5}"))
        before = set(contents(self.folder))
        (record,) = self.records("site", "-o", self.site, *self.isas)
        made = {path for path in set(contents(self.folder)) - before if self.folder / "home" not in path.parents}
        self.assertEqual(made, set(contents(self.site)))
        self.assertEqual(record, {"index": str(self.site / "index.html"), "files": len(made)})
        self.assertEqual(len(list(self.site.glob("isa/*/*.html"))), 2 * len(PAIRS))
        pages = {path: Links(path) for path in made if path.suffix == ".html"}
        reached = set()
        for path, page in pages.items():
            self.assertEqual(len(page.ids), len(set(page.ids)), path)
            for address in map(urlsplit, page.addresses):
                target = (path.parent / address.path).resolve() if address.path else path
                reached.add(target)
                self.assertIn(target, made, (path, address))
                if address.fragment:
                    self.assertIn(address.fragment, pages[target].ids, path)
        self.assertEqual(reached, made)

    def test_a_second_run_removes_only_its_own_stale_pages(self):
        self.make_site("--quick")
        first = contents(self.site)
        self.make_site("--quick")
        self.assertEqual(contents(self.site), first)
        edited, stale = self.site / "isa/updated/V_KEEP_U32.html", self.site / "isa/updated/V_STEP_F32.html"
        mine = {
            self.site / "notes.html": b"mine",
            self.site / "isa/updated/copy.html": first[stale],
            edited: first[edited].replace(b"Does a thing", b"My own note"),
        }
        for path, content in mine.items():
            path.write_bytes(content)
        self.qcode("site", "-o", self.site, "old.isa", "--quick")
        self.assertFalse(stale.exists())
        self.assertEqual({path: path.read_bytes() for path in mine}, mine)

    def test_a_file_or_link_of_the_users_in_the_way_stops_it_before_it_writes(self):
        elsewhere = self.write("elsewhere/V_KEEP_U32.html", "mine")
        obstacles = {
            "index.html": lambda path: path.write_text("mine"),
            "qcode.css": lambda path: path.write_text(""),
            "isa/updated/V_KEEP_U32.html": lambda path: path.symlink_to(elsewhere),
            "isa/updated": lambda path: path.symlink_to(elsewhere.parent),
        }
        for number, (name, make) in enumerate(obstacles.items()):
            self.site = self.folder / f"site{number}"
            (self.site / name).parent.mkdir(parents=True)
            make(self.site / name)
            before = contents(self.site) | contents(elsewhere.parent)
            self.assertIn(f"{self.site / name}: error", self.make_site("--quick", status=2).stderr)
            self.assertEqual(contents(self.site) | contents(elsewhere.parent), before)

    def test_quick_gives_no_verdict(self):
        self.make_site("--quick")
        self.assertEqual(sorted(path.name for path in self.site.iterdir()), ["index.html", "isa", "qcode.css", "qcode.js"])
        self.assertIn("Not compared", (self.site / "isa/old/V_STEP_F32.html").read_text())
        self.assertIn("Some ISAs were not compared", (self.site / "index.html").read_text())

    def test_without_manuals_the_site_is_of_the_core_models_and_says_so(self):
        self.qcode("site", "-o", self.site, "--quick")
        self.assertIn("not AMD's manual", (self.site / "isa/core-cdna4/V_ADD_F32.html").read_text())

    def test_progress_shows_on_a_terminal_only(self):
        self.assertEqual(self.make_site("--quick").stderr, "")
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        command = [QCODE, "site", "-o", "site", "--quick", "old.isa"]
        subprocess.run(command, cwd=self.folder, env=self.environment, stdout=terminal, stderr=terminal, check=True)
        os.close(terminal)
        self.assertIn(b"pages of old [", read_terminal(reader))

    def test_bad_arguments(self):
        self.write("twin.isa", isa_text("old", []))
        self.assertIn("-o DIR", self.qcode("site", status=2).stderr)
        self.assertIn("both named old", self.qcode("site", "-o", "site", "old.isa", "twin.isa", status=2).stderr)
        self.assertIn("absent", self.qcode("site", "-o", "site", "absent", status=2).stderr)
        self.write("path.isa", isa_text("path", [(1, ("../../V_OUT", ""))]))
        self.assertIn("path.isa:5: error", self.qcode("site", "-o", "site", "path.isa", status=2).stderr)
        self.assertFalse((self.folder / "site").exists())
        self.assertIn("old.isa", self.qcode("site", "-o", "old.isa", "old.isa", status=2).stderr)
        for command in (["diff", "twin.isa", "twin.isa"], ["errata", "twin.isa"]):
            failed = self.qcode(*command, "--html", "absent/page.html", status=2)
            self.assertIn("absent/page.html: error: cannot write", failed.stderr)


@needs_browser
class InBrowser(Toys):
    """The pages are made once, and only read."""

    @classmethod
    def setUpClass(cls):
        toys = Toys()
        cls.addClassCleanup(toys.doCleanups)
        toys.setUp()
        cls.toys, cls.site, cls.report = toys, toys.site, toys.folder / "diff.html"
        cls.verdicts = toys.records("diff", *toys.isas, "--html", cls.report, status=1)
        cls.errata = toys.folder / "errata.html"
        cls.findings = toys.records("errata", "old.isa", "--corpus", "corpus", "--html", cls.errata, status=1)
        toys.make_site()
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.texts = self.browser.texts

    def tearDown(self):
        self.assertEqual(self.browser.messages(), [])

    def test_the_report_stands_alone_and_gives_the_totals(self):
        self.assertEqual([address for address in Links(self.report).addresses if not address.startswith("#")], [])
        self.browser.open(self.report)
        self.assertEqual(
            self.texts(".tile"),
            "2 Different,1 Different once corrected,1 Equivalent once corrected,0 Unknown,1 Not comparable,1 Renamed only,1 Equivalent,"
            "1 Added,1 Removed,1 New name,1 New encoding".split(","),
        )
        widths = self.browser.value("[...document.querySelectorAll('.bar span')].map(e => e.offsetWidth)")
        self.assertEqual([round(width / widths[1]) for width in widths], [2, 1, 1, 1, 1, 1, 1, 1])
        self.assertEqual(len(self.texts(".name")), len(self.verdicts))
        modifiers = self.toys.records("diff", *self.toys.isas, "--modifiers")
        self.assertEqual(self.texts(".rows > tbody > tr > th"), [record["topic"] for record in modifiers])
        self.assertEqual(self.texts(".rows .badge"), [record["verdict"] for record in modifiers])

    def test_filters_and_search_combine_and_survive_a_reload(self):
        self.browser.open(self.report)
        self.browser.click(".tile[data-tone=added]")
        self.browser.click(".tile[data-tone=encoding]")
        self.assertEqual(self.texts(".name"), ["V_KEEP_U32", "V_FRESH_U32"])
        self.browser.press("/v_fresh_u32_e64")
        self.browser.ask("/refresh", {})
        self.assertEqual(self.texts(".name, #shown, .group h2"), ["1 of 9", "Added 1", "V_FRESH_U32"])
        self.browser.click(".tile[data-tone=added]")
        self.assertEqual(self.texts(".name, #nothing"), ["Nothing matches."])
        self.browser.click("#reset")
        self.assertEqual(len(self.texts(".name")), 9)

    def test_a_link_opens_an_instruction_by_either_name_despite_a_filter(self):
        for suffix in ("#V_TWICE_U32", "?show=added#V_DOUBLE_U32", "#v_twice_u32"):
            self.browser.open(self.report, suffix, height=400)
            self.assertEqual(self.texts("[open] .name"), ["V_TWICE_U32 → V_DOUBLE_U32"])
            self.assertTrue(50 < self.browser.value("document.querySelector('[open]').getBoundingClientRect().top") < 99)

    def test_a_difference_marks_the_changed_tokens_and_the_lines_that_wrote(self):
        self.browser.open(self.report, "#V_STEP_F32")
        self.assertEqual(self.texts(".side-a .listing mark"), ["1.5F"])
        self.assertEqual(self.texts(".side-b .listing mark"), ["2.5F"])
        self.assertEqual(self.texts(".listing .marked"), ["D0.f32 = 1.5F", "D0.f32 =", "2.5F"])
        self.assertEqual(self.texts("[open] .side-a .k"), ["if", "then", "else", "endif"])
        self.assertEqual(self.texts("[open] .outputs td > :is(code, .float)"), ["0x3fc00000", "1.5", "0x40200000", "2.5"])
        (record,) = (record for record in self.verdicts if record["a"] == "V_STEP_F32")
        self.assertEqual(self.texts("kbd"), record["counterexample"]["commands"])
        self.assertIn("; ".join(record["assumes"]), self.texts("[open] dd"))

    def test_both_readings_are_plain_to_see(self):
        for op, sentence, verdicts in (
            ("V_CARD_U32", "The manuals agree, but qcode's corrected readings differ.", ["equivalent", "different"]),
            ("V_SLIP_U32", "The manuals differ, but one is an erratum.", ["different", "equivalent"]),
        ):
            self.browser.open(self.report, f"#{op}")
            self.assertEqual(self.texts("[open] .callout, h3 .badge"), [sentence, *verdicts])
            self.assertEqual(self.texts("[open] summary .badge"), [f"printed: {verdicts[0]}", f"corrected: {verdicts[1]}"])
            self.assertEqual(self.texts("[open] .side-b .listing")[1], CORRECTIONS[op])

    def test_the_keyboard_is_enough(self):
        self.browser.open(self.report)
        self.browser.press(TAB * 4 + ENTER)
        self.assertEqual(self.texts(".name"), ["V_CARD_U32"])
        self.browser.press("/" + TAB * 2 + ENTER)
        self.assertEqual(self.texts("[open] .name"), ["V_CARD_U32"])

    def test_without_scripts_all_can_be_read_and_links_work(self):
        self.browser.open(self.report, "#V_STEP_F32", script=False)
        self.assertEqual(self.texts("input, button"), [])
        self.assertEqual(len(self.texts(".name")), 9)
        self.assertEqual(self.texts(".listing mark"), ["1.5F", "2.5F"])

    def test_dark_and_light(self):
        for scheme, dark in (("light", False), ("dark", True)):
            self.browser.open(self.report, scheme=scheme)
            paper, ink = (
                int(self.browser.value(f"getComputedStyle(document.body).{name}.match(/\\d+/)[0]"))
                for name in ("backgroundColor", "color")
            )
            self.assertGreater(ink - paper if dark else paper - ink, 200)

    def test_markup_stays_text_and_nothing_overflows_a_phone(self):
        odd = self.site / "isa/updated/V_ODD_U32.html"
        (long,) = self.site.glob("isa/updated/V_LONG*.html")
        others = ("index.html", "isa/updated/V_CARD_U32.html", "errata/old.html")
        for page in (self.report, odd, long, *(self.site / name for name in others)):
            self.browser.open(page, width=375)
            self.browser.value("document.querySelectorAll('details').forEach(e => e.open = true)")
            self.assertEqual(self.browser.value("[window.ran, document.images.length]"), [None, 0])
            self.assertEqual(MARKUP in self.texts("main")[0], page != long, page)
            self.assertTrue(self.browser.value(FITS), page)

    def test_the_names_of_isas_and_their_files_stay_text(self):
        files = ["<u>a.isa", "<u>b.isa"]
        for number, file in enumerate(files):
            self.toys.write(file, isa_text(ODD_NAME, [(1, ("V_ODD_U32", f"D0.u32 = {number}U"))]))
        self.toys.qcode("diff", *files, "--html", "names.html", status=1)
        self.browser.open(self.toys.folder / "names.html")
        self.assertEqual(self.texts("h1, u"), ["<u>a.isa against <u>b.isa"])
        self.toys.qcode("site", "-o", "names", files[0], "--quick")
        self.browser.open(self.toys.folder / "names/index.html")
        self.assertEqual(self.texts("th"), [ODD_NAME, "Description"])
        self.browser.click("td a")
        self.assertEqual(self.texts("h1, .lead"), ["V_ODD_U32", ODD_NAME])

    def test_from_a_search_to_an_instruction_and_on_to_its_diff(self):
        self.browser.open(self.site / "isa/old/V_KEEP_U32.html")
        self.browser.press("/N2 thing")
        self.browser.ask(self.browser.element("header input") + "/value", {"text": ENTER})
        self.browser.element("#hits td")
        self.assertEqual(self.texts("tbody td[data-isa]"), ["V_TWICE_U32", "V_DOUBLE_U32 Renamed"] * 2)
        self.browser.click("#hits [data-isa=updated] a")
        self.assertEqual(self.texts("h1, .listing"), ["V_DOUBLE_U32", "D0.u32 = S0.u32 << 1U"])
        self.assertEqual(self.texts("#others dd"), ["V_TWICE_U32 Renamed Compare"])
        self.browser.click("#others a[href*=diff]")
        self.assertEqual(self.texts("[open] .name"), ["V_DOUBLE_U32 → V_TWICE_U32"])

    def test_errata_show_their_line_and_witness_in_the_report_and_in_the_site(self):
        finding = next(each for each in self.findings if each["op"] == "V_GONE_U32" and each["line"] == 2)
        anchor = "#" + finding["id"].replace("/", "~2F")
        for page in (self.errata, self.site / "errata/old.html", self.site / "isa/old/V_GONE_U32.html"):
            self.browser.open(page, anchor, width=375)
            self.assertEqual(self.texts("[open] :is(.callout, .marked)"), [finding["message"], "D0.u32 = Total"])
            self.assertIn(finding["witness"]["command"], self.texts("kbd"))
            self.assertTrue(self.browser.value(FITS), page)
        self.browser.open(self.errata)
        self.assertCountEqual(self.texts(".gist"), [each["message"] for each in self.findings])
        self.browser.press("/" + finding["id"])
        self.assertEqual(self.texts(".gist"), [finding["message"]])

    def test_a_diagram_is_to_scale(self):
        self.browser.open(self.site / "isa/updated/V_KEEP_U32.html")
        self.assertEqual(self.texts(".cell > span"), ["ENCODING 110101", "OP 40", "", "A_LONG_NAME", "VDST", "", "SRC0"])
        shares = "[...document.querySelectorAll('.cell')].map(e => Math.round(32 * e.offsetWidth / e.parentNode.offsetWidth))"
        self.assertEqual(self.browser.value(shares), [6, 10, 7, 1, 8, 23, 9])


if __name__ == "__main__":
    unittest.main()
