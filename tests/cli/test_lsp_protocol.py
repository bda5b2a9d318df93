"""qcode lsp with what editors may send: a byte order mark, half of a surrogate pair, and a wish for plain text."""

import json
import unittest

import test_lsp as lsp


class Protocol(lsp.Session):
    def change(self, where, text):
        return self.notify("didChange", {}, contentChanges=[{"range": where, "text": text}])

    def test_a_byte_order_mark_is_a_column(self):
        self.begin()
        text = "\ufeffD0.u32 =  first +\n second\n"
        self.assertEqual([found["range"] for found in self.open("a.qc", text)],
                         [lsp.span(text, "first"), lsp.span(text, "second")])
        self.assertEqual(lsp.edited(text, self.ask("formatting"))[:16], "\ufeffD0.u32 = first ")
        self.assertEqual(len(self.change(lsp.span(text, "second"), "1U")), 1)
        (found,) = self.change(lsp.span(text, "first"), "other")
        self.assertEqual((found["range"], "'other'" in found["message"]), (lsp.span(text, "first"), True))
        (found,) = self.change(lsp.span(text, "\ufeff"), "")
        self.assertEqual(found["range"], lsp.span(text[1:], "first"))

    def test_a_lone_surrogate_is_a_column(self):
        self.begin()
        for odd in "\ud83d", "\ude00", "\ude00\ud83d", "\ud83d😀", "\\\\ud83d":
            self.uri = "file:///work/a.qc"
            before = f'note = "{odd}"; D0.u32 = '
            document = {"uri": self.uri, "text": before + "missing"}
            message = json.dumps({"method": "textDocument/didOpen", "params": {"textDocument": document}})
            found = self.exchange(lsp.frame(message.encode()))["params"]["diagnostics"][-1]
            column = len(before.encode("utf-16-le", "surrogatepass")) // 2
            self.assertEqual(found["range"]["start"], {"line": 0, "character": column}, ascii(odd))

    def test_hover_is_in_the_format_that_the_client_prefers(self):
        for formats in ["plaintext"], ["plaintext", "markdown"], ["markdown", "plaintext"]:
            self.start("--isa", "core-rdna4")
            self.request("initialize", capabilities={"textDocument": {"hover": {"contentFormat": formats}}})
            for name, text in ("a.qc", "D0.u32 = S0.u32"), ("a.s", "v_mov_b32 v0, v1"):
                self.open(name, text)
                contents = self.ask("hover", "32")["contents"]
                self.assertEqual(contents["kind"], formats[0])
                self.assertIn("D0", contents["value"])
                self.assertEqual("```" in contents["value"], formats[0] == "markdown")
            self.finish()

    def test_another_family_does_not_stand_in_for_the_documents_gpu(self):
        for options, gpu, shown in (
            ((), "gfx908", "qcode has no manual for gfx908"),
            ((), "gfx9999", "qcode has no manual for gfx9999"),
            (("--isa", "core-cdna4"), "gfx908", "qcode has no manual for gfx908"),
            (("--isa", "core-cdna4"), "gfx9999", "V_MOV_B32"),
        ):
            self.start(*options)
            self.request("initialize", capabilities={})
            self.open("a.s", f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\nv_mov_b32 v0, v1\n')
            self.assertIn(shown, self.ask("hover", "b32")["contents"]["value"])
            self.finish()


if __name__ == "__main__":
    unittest.main()
