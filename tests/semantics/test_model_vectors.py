"""With an empty library, the shared vectors pass on the core models."""

import json
import unittest

from exact_floats import check_rows
from harness import SHARED, Case
from test_matrices import captured_row
from test_older_matrices import on


def rows_of(name):
    return [json.loads(line) for line in (SHARED / f"vectors/{name}.jsonl").read_text().splitlines()]


@unittest.skipUnless((SHARED / "vectors").exists(), f"the vectors are not in {SHARED}")
class Vectors(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def test_instructions(self):
        """One row is left out: it has RDNA3 fill a formatted store as RDNA4 does, which a capture disproves."""
        rows = [row for name in ("silicon", "cards", "reported", "emulator") for row in rows_of(name)]
        rows = [row for row in rows if (row["isa"], row.get("note")) != ("rdna3", "missing shader values")]
        lines = [json.dumps({**row, "isa": f"core-{row['isa']}", "ulp": 0}) + "\n" for row in rows]
        result = self.qcode("test", self.write("rows.jsonl", "".join(lines)), "--engine", "interp")
        self.assertEqual(result.stdout, f"{len(rows)} passed, 0 failed\n")
        self.assertGreater(len(rows), 1600)

    def test_matrix_elements(self):
        check_rows(self, [on(f"core-{record['isa']}", captured_row(record)) for record in rows_of("matrix")])


if __name__ == "__main__":
    unittest.main()
