"""A plain model of memory for the tests of memory instructions, and the running of its cases as vectors."""

import json
import random

from harness import Case, at_hand

ISAS = ("rdna3", "rdna3.5", "rdna4", "cdna4")


class Bytes:
    """One space. Vectors name it a word at a time, so every word that a case touches is given and checked."""

    def __init__(self, space, generator):
        self.space, self.generator, self.before, self.now = space, generator, {}, {}

    def touch(self, address):
        word = address & ~3
        if word not in self.before:
            self.before[word] = self.now[word] = self.generator.getrandbits(32)
        return word, address % 4 * 8

    def read(self, address, size):
        places = [self.touch(address + i) for i in range(size)]
        return int.from_bytes(bytes(self.now[word] >> shift & 255 for word, shift in places), "little")

    def write(self, address, size, value):
        for i in range(size):
            word, shift = self.touch(address + i)
            self.now[word] = self.now[word] & ~(255 << shift) | (value >> 8 * i & 255) << shift

    def preset(self, address, size, value):
        self.write(address, size, value)
        self.before.update(self.now)

    def named(self, words):
        return {f"{self.space}[{address:#x}]": value for address, value in words.items()}


class MemoryCase(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(self.id().rsplit(".", 1)[1])
        self.rows = []

    def space(self, name):
        return Bytes(name, self.random)

    def expect(self, isa, op, given, want, *spaces):
        given, want = dict(given), dict(want)
        for space in spaces:
            given.update(space.named(space.before))
            want.update(space.named(space.now))
        self.assertTrue(want)
        hexadecimal = [{name: hex(value) for name, value in values.items()} for values in (given, want)]
        self.rows.append({"isa": at_hand(isa), "op": op, "in": hexadecimal[0], "want": hexadecimal[1]})

    def run_rows(self, *options):
        path = self.write("memory.jsonl", "".join(json.dumps(row) + "\n" for row in self.rows))
        records = self.records("test", path, "--engine", "interp", *options, status=(0, 1))
        self.assertEqual(len(records), len(self.rows))
        failed = [(self.rows[record["line"] - 1], record.get("out")) for record in records if not record["pass"]]
        self.assertFalse(failed[:2], f"{len(failed)} rows fail, of {sorted({row['op'] for row, _ in failed})}")


def signed(value, bits):
    return value - (value >> bits - 1 << bits)
