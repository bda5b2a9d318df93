"""`qcode browse` in a real terminal: tmux, on a socket of the test's own. The ISAs are invented."""

import os
import pty
import shlex
import shutil
import signal
import subprocess
import time
import unittest

from harness import QCODE, Case

TOY = """qcode-isa 1
name {name}
like rdna4
instruction V_{sum}_U32 VOP1 1
  description Sums two numbers, in {name}.
  code D0.u32 = S0.u32 + S1.u32
instruction V_SLIP_U32 VOP1 2
  description Sums nothing.
  code D0.u32 = Absent
instruction V_WIDE_B32 VOP1 3
  description% Größe 大小 e%CC%81 %1B[31m%1B]0;title%07 sums. {wide}
  code D0.u32 = S0.u32 ^ 11111111U ^ 22222222U ^ 33333333U ^ 44444444U ^ 55555555U ^ 66666666U
{fillers}encoding VOP1
  field SRC0 8:0
  field OP 16:9
  field VDST 24:17
  field ENCODING 31:25 = 0b0111111
end
"""
FILLERS = "".join(f"instruction S_FILL{n} VOP1 {n + 10}\n  description Filler.\n" for n in range(40))
PATIENCE_SECONDS = 30


class Toys(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        for name, word in ("two", "ADD_NC"), ("one", "ADD"):
            self.write(f"home/isa/{name}.isa", TOY.format(name=name, sum=word, wide="小" * 70, fillers=FILLERS))


class WithoutATerminal(Toys):
    def test_it_says_so(self):
        result = self.qcode("browse", status=2)
        self.assertIn("needs a terminal", result.stderr)
        self.assertEqual(result.stdout, "")
        self.assertIn("no JSON", self.qcode("browse", "--json", status=2).stderr)

    def start_on_a_line(self, *arguments, terminal="xterm", **options):
        """Returns the process, and the far end of its terminal."""
        far, near = pty.openpty()
        process = subprocess.Popen([QCODE, "browse", *arguments], stdin=near, stdout=near, stderr=subprocess.PIPE,
                                   env={**self.environment, "TERM": terminal}, text=True, **options)
        os.close(near)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process, open(far, "rb", buffering=0)

    def test_bad_terminals_and_arguments(self):
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # ncurses leaks when it does not know the terminal
        for arguments, terminal, words in (
            ([], "dumb", "type 'dumb'"), ([], "unheard-of", "type 'unheard-of'"),
            (["--isa", "absent"], "xterm", "absent"), (["x" * 1001], "xterm", "1000 bytes"),
        ):
            process, far = self.start_on_a_line(*arguments, terminal=terminal)
            with far:
                self.assertEqual(process.wait(PATIENCE_SECONDS), 2)
                self.assertIn(words, process.stderr.read())

    def test_it_ends_when_the_line_hangs_up_even_under_nohup(self):
        process, far = self.start_on_a_line(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        with far:
            seen = b""
            while b"Search" not in seen:
                seen += far.read(4096)
        self.assertIn(process.wait(PATIENCE_SECONDS), (0, 2))


@unittest.skipUnless(shutil.which("tmux"), "tmux is not installed")
class InTmux(Toys):
    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, cwd=self.folder, text=True)

    def start(self, *arguments, columns=80, rows=24):
        """Types the command into a shell, which then prints its status and whether the terminal is as it was."""
        self.environment.update(LC_ALL="C", NO_COLOR="", HISTFILE="")
        self.tmux("new-session", "-d", "-x", columns, "-y", rows, "PS1=ready: bash --norc")
        self.addCleanup(self.tmux, "kill-server")
        self.wait_for("ready")
        self.write("run", f"before=$(stty -g); {shlex.join([QCODE, 'browse', *arguments])}\n"
                          'echo "status $?, $([ "$(stty -g)" = "$before" ] && echo restored)"\n')
        self.press("bash run", "Enter")
        return self.wait_for("Search:")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def wait_for(self, *texts):
        """The rows of the screen, once it has all the texts and has stopped changing."""
        deadline, before = time.monotonic() + PATIENCE_SECONDS, None
        while True:
            screen = self.tmux("capture-pane", "-p")
            if screen == before and all(text in screen for text in texts):
                return screen.splitlines()
            self.assertLess(time.monotonic(), deadline, f"no {texts} in\n{screen}")
            before = screen
            time.sleep(0.02)

    def test_hits_follow_the_typing_and_are_those_of_search(self):
        self.start()
        for typed, query in ("su", "su"), ("ms num", "sums num"):
            wanted = [record["op"] for record in self.records("search", query)]
            self.press("-l", typed)
            rows = self.wait_for(f"Search: {query} ", f"1/{len(wanted)}")
            self.assertEqual([name for row in rows[1:-1] for name in row[2:26].split()], wanted)
        self.press("C-w", "BSpace", "BSpace", "x")
        self.wait_for("Search: sumx ", "No instruction matches.", "0/0")
        self.press("Tab", "Down", "C-e", "C-e", "C-u", "\tv_wide_b32_dpp v0, v1 row_shr:1")
        self.wait_for("> V_WIDE_B32", "1/1")

    def test_the_page_is_what_show_prints(self):
        self.start("v_add_u32", columns=120, rows=50)
        self.press("Enter")
        rows = self.wait_for("Enter hits")
        printed = self.qcode("show", "v_add_u32").stdout.splitlines()
        self.assertEqual(rows[2:-1], printed + [""] * (47 - len(printed)))

    def test_keys_choose_and_scroll(self):
        self.start("fill", rows=10)
        self.press("Down", "Down", "Up", "C-n")
        self.wait_for("> S_FILL2", "3/40", "S_FILL2  two")
        self.press("End")
        self.wait_for("> S_FILL39", "40/40")
        self.press("Home", *["NPage"] * 9)
        self.assertIn("In other ISAs", "".join(self.wait_for("> S_FILL0", "100%")[-4:]))
        self.press(*["PPage"] * 9, "Enter", "Down", "Down")
        self.assertEqual(self.wait_for("Enter hits", "1/40")[2], "Description")

    def test_counterparts_and_errata(self):
        self.qcode("diff", "one", "two", status=3)
        self.start("v_add_nc_u32", "--isa", "two")
        self.press("Tab")
        self.wait_for(" two [one]", "V_ADD_U32  one", "Sums two numbers, in one.")
        self.press("BTab", "C-u", "slip", "C-e")
        self.wait_for("[two] one", "Not checked yet: run 'qcode errata two'.")
        finding = next(each for each in self.records("errata", "two", status=1) if each["op"] == "V_SLIP_U32")
        self.press("Enter")
        self.wait_for(finding["id"], "D0.u32 = Absent")
        self.press("C-u", "v_wide_b32")
        self.wait_for("No check found a mistake")

    def test_wide_characters_stay_in_their_pane_and_controls_do_nothing(self):
        self.start()
        self.press("-l", "größe 大小大")
        self.press("BSpace")
        rows = self.wait_for("Search: größe 大小 ", "1/1", "Größe 大小 e\u0301 \ufffd[31m\ufffd]0;title\ufffd")
        self.assertEqual({row[26] for row in rows[1:-1]}, {rows[1][26]})
        self.assertEqual("".join(rows[1:]).count("小"), 71)
        self.assertIn("66666666U", "".join(rows))
        self.assertNotIn("title", self.tmux("display", "-p", "#{pane_title}"))
        self.press("-H", "ff", "1b", "5b", "39", "39", "7a")  # a stray byte, and a key that nobody knows
        self.press("Space", "sums")
        self.wait_for("Search: größe 大小\ufffd sums ", "1/1")

    def test_every_size(self):
        self.start("v_add_u32")
        self.resize(40, 40)
        rows = self.wait_for("24:17     VDST")
        self.assertEqual([rows[1].strip(), rows[11]], ["> V_ADD_U32", "V_ADD_U32  one"])
        self.resize(19, 5)
        self.wait_for("Too small")
        self.resize(1, 1)
        self.press("NPage", "Down", "Tab", "PPage")
        self.resize(20, 6)
        self.wait_for("1/1", "^C quit")
        self.resize(160, 50)
        self.wait_for("Search: v_add_u32", "|   0111111   |")

    def test_colour_unless_it_is_refused(self):
        self.start("v_add_u32")
        self.assertIn("\x1b[36mu32", self.tmux("capture-pane", "-p", "-e"))
        self.press("C-c")
        self.wait_for("status 0")
        self.press("NO_COLOR=1 bash run", "Enter")
        self.wait_for("Search:", "S1.u32")
        self.assertNotIn("\x1b[36m", self.tmux("capture-pane", "-p", "-e"))

    def test_every_way_out_restores_the_terminal(self):
        self.start("fill")
        self.press("C-z")
        self.wait_for("Stopped")
        self.press("fg", "Enter")
        self.wait_for("Search: fill")
        self.press("C-c")
        self.wait_for("status 0, restored")
        self.press("clear; bash run", "Enter")
        self.wait_for("Search: fill")
        self.press("Escape")
        self.wait_for("Search:   ")
        self.press("Escape")
        self.wait_for("status 0, restored")


if __name__ == "__main__":
    unittest.main()
