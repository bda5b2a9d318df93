"""Tests that give every lane of a wave its own values, and run them through `qcode test`."""

import json
import random

from harness import Case, at_hand

WORD = 0xFFFFFFFF


def lanes(name, values):
    return {f"{name}[{lane}]": value for lane, value in enumerate(values)}


def bit(mask, index):
    return mask >> index & 1


class WaveCase(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(self.id())
        self.rows = []

    def words(self, count, bits=32):
        return [self.random.getrandbits(bits) for _ in range(count)]

    def some_lanes(self, count):
        """A mask with about three quarters of the lanes."""
        return self.random.getrandbits(count) | self.random.getrandbits(count)

    def expect(self, subject, inputs, outputs):
        isa, op = subject.split(":")
        inputs, outputs = ({name: hex(value) for name, value in side.items()} for side in (inputs, outputs))
        self.rows.append({"isa": at_hand(isa), "op": op, "in": inputs, "want": outputs})

    def write_rows(self, count):
        """A vector file of the last rows that were expected."""
        return self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in self.rows[-count:]))

    def check(self):
        """Runs what was expected, on the interpreter and on native kernels."""
        self.assertTrue(self.rows)
        path = self.write_rows(len(self.rows))
        for engine in ("interp", "native"):
            self.assertIn(f"{len(self.rows)} passed, 0 failed", self.qcode("test", path, "--engine", engine).stdout)
