"""The rows of the shared vector files."""

import json
import unittest

from harness import SHARED

needs_vectors = unittest.skipUnless((SHARED / "vectors").exists(), f"the vectors are not in {SHARED}")


def rows_of(*names):
    """One row is left out: it has RDNA3 fill a formatted store as RDNA4 does, which a capture disproves."""
    lines = [line for name in names for line in (SHARED / f"vectors/{name}.jsonl").read_text().splitlines()]
    rows = map(json.loads, lines)
    return [row for row in rows if (row.get("isa"), row.get("note")) != ("rdna3", "missing shader values")]
