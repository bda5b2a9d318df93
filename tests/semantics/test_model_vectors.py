"""With an empty library, the shared vectors pass on the core models."""

import json
import unittest

from exact_floats import check_rows
from harness import Case
from shared_vectors import needs_vectors, rows_of
from test_matrices import captured_row
from test_older_matrices import on


@needs_vectors
class Vectors(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def test_instructions(self):
        rows = rows_of("silicon", "cards", "reported", "emulator")
        lines = [json.dumps({**row, "isa": f"core-{row['isa']}", "ulp": 0}) + "\n" for row in rows]
        result = self.qcode("test", self.write("rows.jsonl", "".join(lines)), "--engine", "interp")
        self.assertEqual(result.stdout, f"{len(rows)} passed, 0 failed\n")
        self.assertGreater(len(rows), 1600)

    def test_matrix_elements(self):
        check_rows(self, [on(f"core-{record['isa']}", captured_row(record)) for record in rows_of("matrix")])


if __name__ == "__main__":
    unittest.main()
