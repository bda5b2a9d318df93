"""An invented manual of the usual size against one ten times as long: importing, checking and diffing."""

import zlib
from pathlib import Path

from frame import Bench, Cost

USUAL, RUNS, LINES_ON_A_PAGE = 1500, 3, 55
Line = tuple[str, list[tuple[int, str]]]  # a font, and each cell's column and text


def body(number: int, edition: int) -> list[str]:
    """The second edition spells one instruction in ten another way, and changes one in a hundred."""
    total = "S1.u32 + tmp" if edition and number % 10 == 0 else "tmp + S1.u32"
    limit = number + (edition and number % 100 == 0)
    return [f"tmp = S0.u32 ^ {number}U;", f"if tmp > {limit}U then", f"tmp = {total}", "endif;", "D0.u32 = tmp"]


def manual(entries: int, edition: int) -> list[Line]:
    def prose(*cells: tuple[int, str]) -> list[Line]:
        return [("prose", list(cells)), ("prose", [])]

    lines = prose((0, "Chapter 1. Microcode Formats")) + prose((0, "1.1. Formats")) + prose((0, "1.1.1. VOP3"))
    lines += prose((30, "Table 1. VOP3 Fields")) + prose((0, "Field Name"), (20, "Bits"), (34, "Format or Description"))
    lines += prose((0, "ENCODING"), (20, "[31:26]"), (34, "'b110101"))
    lines += prose((30, "Table 2. VOP3 Opcodes")) + prose((0, "Opcode #"), (12, "Name"))
    lines += [("prose", [(0, str(number)), (12, f"V_MIX{number}_U32")]) for number in range(entries)]
    lines += prose() + prose((0, "Chapter 2. Instructions")) + prose((0, "2.1. VOP3 Instructions"))
    for number in range(entries):
        lines += prose((0, f"V_MIX{number}_U32"), (104, str(number)))
        lines += prose((0, "Mixes two numbers with a constant, and keeps the result in a vector register.")) * 4
        lines += [("code", [(2, line)]) for line in body(number, edition)] + prose()
    return lines


def as_text(lines: list[Line]) -> bytes:
    def row(cells: list[tuple[int, str]]) -> str:
        text = ""
        for column, cell in cells:
            text = text.ljust(column) + cell
        return text + "\n"

    return "".join(row(cells) for _, cells in lines).encode()


def as_pdf(lines: list[Line]) -> bytes:
    pages = [lines[at : at + LINES_ON_A_PAGE] for at in range(0, len(lines), LINES_ON_A_PAGE)]
    font = b"<< /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * i) for i in range(len(pages)))
    fonts = b"/Font << /prose %s /code %s >>" % (font % b"Times-Roman", font % b"Courier")
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [%s] /Resources << %s >> >>" % (kids, fonts)]
    for page in pages:
        content = "".join(
            f"BT {57 + column * 4.5} {770 - 13 * row} Td /{name} 10 Tf ({cell}) Tj ET\n"
            for row, (name, cells) in enumerate(page)
            for column, cell in cells
        )
        packed = zlib.compress(content.encode())
        objects.append(b"<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>" % (len(objects) + 2))
        objects.append(b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(packed), packed))
    out, table = bytearray(b"%PDF-1.4\n"), bytearray(b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1))
    for number, item in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(out)
        out += b"%d 0 obj\n%s\nendobj\n" % (number, item)
    return bytes(out + table) + b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(out))


def costs(bench: Bench, entries: int) -> dict[str, Cost]:
    def best(*arguments: str | Path, status: int = 0) -> Cost:
        return min((bench.qcode(*arguments, statuses=(status,)) for _ in range(RUNS)), key=lambda cost: cost.cpu_seconds)

    pdf, text = bench.scratch / "first.pdf", bench.scratch / "second.txt"
    pdf.write_bytes(as_pdf(manual(entries, 0)))
    text.write_bytes(as_text(manual(entries, 1)))
    found = {
        "import a PDF": best("import", pdf, "--isa", "first", "--like", "rdna4"),
        "import text": best("import", text, "--isa", "second", "--like", "rdna4"),
        "check": best("check", "first", "--json"),
        "diff": best("diff", "first", "second", "--json", "--no-cache", status=1),
    }
    if found["check"].output.count('"ok"') != entries or found["diff"].output.count('"different"') != entries // 100:
        raise SystemExit("the invented manuals were not read as they were written")
    return found


def run(bench: Bench) -> None:
    usual, large = costs(bench, USUAL), costs(bench, 10 * USUAL)
    for job, cost in usual.items():
        bench.report(f"{job}: {USUAL} entries, processor time", cost.cpu_seconds, "s")
        bench.report("  ten times as many, over that", large[job].cpu_seconds / cost.cpu_seconds, "x", at_most=13)
        bench.report("  and their memory", large[job].megabytes / cost.megabytes, "x", at_most=13)
