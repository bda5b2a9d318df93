"""qcode lsp, through the protocol and in Neovim."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from urllib.parse import unquote, urlparse

from harness import QCODE, SOURCE, Case

ISA = """qcode-isa 1
name toy
like rdna4
instruction V_TWICE_U32 VOP1 7
  description Doubles 😀 a *number* <b>.
  code D0.u32 = S0.u32+S0.u32
instruction V_OTHER_U32 VOP1 8
\tcode
\t\thalf = v_twice_u32(S0.u16);
\t\tD0.u32 = half+missing
instruction V_THIRD_U32 VOP1 9
  # A comment that must stay.
  code x = 1; D0.u32 = x
end
"""
CORPUS = """@define
@source a test
halve = lambda(x) (x >> 1U);
third = lambda(x) (x / 3U)

@correction
@op S_MOV_B32
@reason A test.
D0.u32 = halve(S0.u32) + nowhere(1)
"""


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def position(text, needle, after=0):
    """Where a text first has a needle, in UTF-16 units."""
    lines = text[: text.index(needle) + after].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def span(text, needle):
    return {"start": position(text, needle), "end": position(text, needle, len(needle))}


def edited(text, edits):
    lines = text.splitlines(keepends=True) + [""]

    def offset(at):
        return len("".join(lines[: at["line"]])) + len(lines[at["line"]].encode("utf-16-le")[: at["character"] * 2].decode("utf-16-le"))

    for edit in reversed(edits):
        text = text[: offset(edit["range"]["start"])] + edit["newText"] + text[offset(edit["range"]["end"]) :]
    return text


class Session(Case):
    def start(self, *options):
        self.use_empty_home()
        self.server = subprocess.Popen([QCODE, "lsp", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=self.environment)
        self.addCleanup(self.server.communicate)

    def send(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def exchange(self, data):
        self.send(data)
        size = int(self.server.stdout.readline().removeprefix(b"Content-Length:"))
        self.assertEqual(self.server.stdout.readline(), b"\r\n")
        return json.loads(self.server.stdout.read(size))

    def request(self, method, **parameters):
        return self.exchange(frame({"id": 1, "method": method, "params": parameters}))

    def finish(self):
        self.assertIsNone(self.request("shutdown")["result"])
        self.send(frame({"method": "exit"}))
        self.assertEqual(self.server.wait(), 0)

    def begin(self, *options):
        self.start(*options)
        self.assertTrue(self.request("initialize", capabilities={})["result"]["capabilities"]["hoverProvider"])
        self.addCleanup(self.finish)

    def notify(self, method, document, **more):
        parameters = {"textDocument": {"uri": self.uri, **document}, **more}
        return self.exchange(frame({"method": "textDocument/" + method, "params": parameters}))["params"]["diagnostics"]

    def open(self, name, text):
        self.uri, self.text = "file:///work/" + name, text
        return self.notify("didOpen", {"text": text})

    def ask(self, method, needle=None, after=0):
        at = {"position": position(self.text, needle, after)} if needle is not None else {}
        return self.request("textDocument/" + method, textDocument={"uri": self.uri}, **at)["result"]

    def hover(self, needle, after=0):
        return self.ask("hover", needle, after)["contents"]["value"]

    def line_at(self, location):
        return Path(unquote(urlparse(location["uri"]).path)).read_text().splitlines()[location["range"]["start"]["line"]]


class Pseudocode(Session):
    def setUp(self):
        super().setUp()
        self.begin()

    def test_positions_count_utf_16(self):
        text = '// é😀\r\nnote = "é😀"; wide = S0.u64; D0.u32 = wide[31 : 0] + missing\r\n'
        (warning,) = self.open("ü.qc", text)
        self.assertEqual((warning["range"], warning["severity"], warning["code"]), (span(text, "missing"), 2, "undefined-name"))
        self.assertIn("S0.u64 : u64", self.hover("u64"))
        self.assertEqual(self.ask("hover", "u64")["range"], span(text, "S0.u64"))
        self.assertEqual(self.ask("definition", "wide[")["range"], span(text, "wide"))
        self.assertIsNone(self.ask("hover", "é"))
        self.assertEqual(self.notify("didChange", {}, contentChanges=[{"range": span(text, "missing"), "text": "1U"}]), [])
        (error,) = self.notify("didChange", {}, contentChanges=[{"text": 'x = "😀" 😀'}])
        self.assertEqual((error["range"]["start"]["character"], error["range"]["end"]["character"], error["severity"]), (9, 11, 1))
        self.assertEqual(self.notify("didClose", {}), [])

    def test_a_helper_is_explained_and_its_file_can_be_opened(self):
        self.open("a.qc", "D0.u32 = isNAN(S0.f32")
        self.assertIn("isNAN = lambda", self.hover("isNAN"))
        self.assertIn("isNAN = ", self.line_at(self.ask("definition", "isNAN")))
        self.assertLessEqual({"isNAN", "S0"}, {item["label"] for item in self.ask("completion", "S0")})

    def test_formatting(self):
        self.open("a.qc", "x=1 ;D0.u32=x // é😀\r\n")
        self.assertEqual(edited(self.text, self.ask("formatting")), "x = 1;\r\nD0.u32 = x // é😀\r\n")
        self.open("a.qc", "x=1 +")
        self.assertEqual(self.ask("formatting"), [])

    def test_a_corpus_file(self):
        (error,) = self.open("mine.qc", CORPUS)
        self.assertEqual(error["range"], span(CORPUS, "nowhere(1)"))
        self.assertIn("a test", self.hover("halve(S0"))
        self.assertIn("S0.u32 : u32", self.hover("u32) +"))
        found = self.ask("definition", "halve(S0")
        self.assertEqual((found["uri"], found["range"]["start"]["line"]), (self.uri, 2))
        self.assertEqual(self.ask("definition", "x / 3")["range"]["start"], position(CORPUS, "x) (x /"))
        (error,) = self.open("mine.qc", "@define\n@colour red\n")
        self.assertEqual(error["range"], span(self.text, "@colour red"))
        self.assertEqual(self.open("after.qc", "D0.u32 = halve(S0.u32)")[0]["code"], "undefined-name")

    def test_the_projects_own_files_have_no_errors(self):
        for path in sorted((SOURCE / "corpus").glob("*/*.qc")):
            with self.subTest(path.name):
                self.assertEqual([d for d in self.open(path.name, path.read_text()) if d["severity"] == 1], [])

    def test_an_isa_file(self):
        (warning,) = self.open("toy.isa", ISA)
        self.assertEqual(warning["range"], span(ISA, "missing"))
        self.assertIn("S0.u16 : u16", self.hover("u16"))
        self.assertIn(r"Doubles 😀 a \*number\* \<b\>.", self.hover("v_twice_u32"))
        self.assertEqual(self.ask("definition", "v_twice_u32")["range"]["start"]["line"], 5)
        self.assertIsNone(self.ask("hover", "Doubles"))
        wanted = ISA.replace("+", " + ").replace("code x = 1; D0", "code\n    x = 1;\n    D0")
        self.assertEqual(edited(ISA, self.ask("formatting")), wanted)
        self.open("toy.isa", wanted)
        self.assertEqual(self.ask("formatting"), [])

    def test_text_that_is_half_typed(self):
        code = "f = lambda(a) (a + 'é');\nif S0.u32 > 1 then D0.u32 = f(S0[3 : 0]) endif"
        assembly = 'k: v_fma_f32 v0, -|v[1:2]|, x + (1 :: v_mov_b32 "é\\" /* a'
        for name, text in (("a.qc", code), ("b.qc", CORPUS), ("c.isa", ISA), ("d.s", assembly)):
            for length in range(len(text)):
                self.open(name, text[:length] + ("\nend\n" if name == "c.isa" and length % 2 else ""))
                for method in ("hover", "definition", "formatting") + (("completion",) if length % 8 == 0 else ()):
                    self.ask(method, text[:length], max(length - length % 3, 0))
        self.assertEqual(self.open("a.qc", "if S0.u32 > ")[0]["severity"], 1)


class Assembly(Session):
    def test_hover_definition_and_completion(self):
        self.begin("--isa", self.write("my toy.isa", ISA))
        self.assertEqual(self.open("k.s", "/* é😀 */ v_twice_u32_e32 v1, s2 ; v_other_u32\n\tv_t\n"), [])
        for piece in ("v1.u32 = s2.u32 + s2.u32", "**V_TWICE_U32**", r"\*number\*"):
            self.assertIn(piece, self.hover("s2"))
        self.assertEqual(self.ask("hover", "s2")["range"], span(self.text, "v_twice_u32_e32"))
        self.assertIsNone(self.ask("hover", "v_other"))
        self.assertIn("S0.u32+S0.u32", self.line_at(self.ask("definition", "v_twice")))
        self.assertEqual([item["label"] for item in self.ask("completion", "\tv_t", 4)], ["v_twice_u32", "v_third_u32"])
        self.assertEqual(self.ask("completion", "s2"), [])

    def test_the_target_chooses_the_isa_and_a_core_model_is_labelled(self):
        self.begin()
        self.open("k.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx950"\ns_mov_b32 s0, s1\n')
        self.assertIn("core-cdna4 (qcode's own core model", self.hover("s_mov"))


class Protocol(Session):
    def test_malformed_messages_get_errors_and_the_server_goes_on(self):
        self.begin()
        self.open("a.qc", "D0.u32 = S0.u32")
        hover, document = {"id": 2, "method": "textDocument/hover"}, {"uri": self.uri}
        for data, code in (
            (frame(b"{"), -32700),
            (frame(b""), -32700),
            (frame(b'"\xff"'), -32700),
            (frame(b"[" * 100000), -32700),
            (b"Content-Type: x\r\n\r\n", -32700),
            (b"Content-Length: -1\r\n\r\n", -32700),
            (b"Content-Length: 99999999999999999999\r\n\r\n" + b"x" * 1000, -32700),
            (frame(b"[1]"), -32600),
            (frame({"id": 2, "method": 3}), -32600),
            (frame({"id": [], "method": "shutdown"}), -32600),
            (frame({"id": "é", "method": "nothing"}), -32601),
            (frame(hover), -32602),
            (frame({**hover, "params": {"textDocument": document, "position": {"line": -1, "character": 0}}}), -32602),
        ):
            with self.subTest(data[:60]):
                self.assertEqual(self.exchange(data)["error"]["code"], code)
        for parameters in (None, 3, {"textDocument": document}, {"textDocument": document, "contentChanges": [{"range": 1, "text": ""}]}):
            for method in ("didOpen", "didChange", "unheard"):
                self.send(frame({"method": "textDocument/" + method, "params": parameters}))
        self.assertIn("u32", self.hover("u32"))
        self.assertIsNone(self.request("textDocument/hover", textDocument=document, position={"line": 99, "character": 99})["result"])
        self.assertEqual(self.open("nul.qc", "x = 1\0")[0]["severity"], 1)

    def test_the_order_of_a_session(self):
        self.start()
        self.assertEqual(self.request("shutdown")["error"]["code"], -32002)
        self.send(frame({"method": "exit"}))
        self.assertEqual(self.server.wait(), 1)

    def test_input_that_ends_inside_a_message(self):
        result = subprocess.run([QCODE, "lsp"], input=b"Content-Length: 50\r\n\r\n{", capture_output=True, check=False)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (1, b"", b""))


@unittest.skipUnless(shutil.which("nvim"), "Neovim is not installed")
class Neovim(Case):
    DRIVER = """
local function hover(file, column)
  vim.cmd('edit ' .. file)
  assert(vim.wait(30000, function() return next(vim.lsp.buf_get_clients(0)) end))
  vim.api.nvim_win_set_cursor(0, {1, column})
  local _, reply = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', vim.lsp.util.make_position_params(), 30000))
  return reply.result.contents.value
end
local seen = {assembly = hover('k.s', 2), type = hover('a.qc', 24)}
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end))
seen.column = vim.diagnostic.get(0)[1].col;
(vim.lsp.buf.format or vim.lsp.buf.formatting_sync)({}, 30000)
seen.lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
io.stdout:write(vim.fn.json_encode(seen))
"""

    def test_the_guides_set_up_works(self):
        self.use_empty_home()
        setup = re.search(r"```lua\n(.*?)```", (SOURCE / "docs/reference.md").read_text(), re.S)[1]
        line = 'x = "é😀"; D0.u32=S0.u16+missing'
        self.write("a.qc", line + "\n")
        self.write("k.s", "s_mov_b32 s0, s1\n")
        command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", self.write("init.lua", setup), "-S", self.write("go.lua", self.DRIVER), "+qa!"]
        environment = {**self.environment, "PATH": f"{os.path.dirname(QCODE)}:{os.environ['PATH']}", "HOME": str(self.folder)}
        result = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120, check=True, stdin=subprocess.DEVNULL)
        self.assertTrue(result.stdout, result.stderr)
        seen = json.loads(result.stdout)
        self.assertIn("s0 = s1", seen["assembly"])
        self.assertIn("S0.u16 : u16", seen["type"])
        self.assertEqual(seen["column"], line.encode().index(b"missing"))
        self.assertEqual(seen["lines"], ['x = "é😀";', "D0.u32 = S0.u16 + missing"])


if __name__ == "__main__":
    unittest.main()
