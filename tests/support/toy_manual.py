"""A small invented manual in AMD's layout, as layout text and as a PDF, and a writer of PDFs for bad cases."""

import zlib

TITLE = '"RDNA9" Instruction Set Architecture'
LONG = "D0.u32 = " + " + ".join(f"S0.u32[{bit}]" for bit in range(8)) + " +"


def prose(*lines, indent=0):
    return [("prose", [(indent, line)]) for line in lines] + [None]


def code(*lines):
    return [("code", [(0, line)]) for line in lines] + [None]


def table(caption, columns, *rows):
    head = prose(caption, indent=30) if caption else []
    return head + [("prose", list(zip(columns, row))) for row in rows] + [None]


def entry(name, opcode):
    return table(None, (0, 104), (name, str(opcode)))


def fields(caption, *rows):
    return table(caption, (0, 20, 34), ("Field Name", "Bits", "Format or Description"), *rows)


def opcodes(caption, *rows):
    return table(caption, (0, 12, 45, 57), ("Opcode #", "Name", "Opcode #", "Name"), *rows)


COVER = [prose(TITLE) + prose("Reference Guide", indent=20) + prose("1-April-2031", indent=24)]
MICROCODE = [
    prose("Chapter 1. Microcode Formats")
    + prose("1.1. Toy Formats")
    + prose("1.1.1. VOP3")
    + fields("Table 1. VOP3 Fields", ("VDST", "[0:7]", "Where it goes."), ("", "0-255", "A register.")),
    fields(None, ("OP", "[25:16]", "What to do."), ("ENCODING", "[31:26]", "'b110_101"))
    + opcodes("Table 2. VOP3 Opcodes", ("1", "V_TWICE_U32", "4", "V_CLIP_U32")),
    opcodes(None, ("2", "V_TALLY_U32", "5", "Reserved"))
    + prose("1.1.2. VOP3SD")
    + fields("Table 3. VOP3SD Fields", ("SDST", "14:8", "The carry."), ("ENCODING", "[31:26]", "Must be: 11010111"))
    + opcodes("Table 4. VOP3SD Opcodes", ("3", "V_CARRY_U32"))
    + prose("1.1.3. VOPD")
    + fields("Table 5. VOPD Fields", ("ENCODING", "[31]", "'b0"))
    + table("Table 6. VOPD X-Opcodes", (0, 4), ("0", "V_DUAL_IDLE"))
    + table("Table 7. VOPD Y-Opcodes", (0, 4), ("0", "V_DUAL_IDLE")),
    prose("1.1.4. DS")
    + fields("Table 8. DS Fields", ("OP", "[1:0]", "One of:"), ("", "", "2: DS_PEEK_B32"))
    + prose("1.2. Shared Formats")
    + fields(
        "Table 9. FLAT and GLOBAL Fields",
        ("SEG", "[17:16]", "Kind: 0 = flat, 2 = global."),
        ("ENCODING", "[31:29]", "Flat='b100, Global='b101"),
    )
    + prose("1.2.1. GLOBAL")
    + opcodes("Table 10. GLOBAL Opcodes", ("9", "GLOBAL_PEEK_B32")),
]
INSTRUCTIONS = [
    prose("Chapter 2. Instructions")
    + prose("2.1. VOP3 & VOP3SD Instructions")
    + prose("The second form is for V_CARRY_U32 alone.")
    + entry("V_TWICE_U32", 1)
    + prose("Doubles a number, in a sentence that is long enough to run over the end of its line and on", "to the next.")
    + code("tmp = S0.u32;", "// it's \"easy\"", "D0.u32 = tmp + tmp")
    + prose("Notes")
    + prose("Ways to use it:")
    + prose("• on odd days, and", indent=2)[:-1]
    + prose("on even ones", indent=4)[:-1],
    prose("x = 1", indent=4)
    + code("v_twice_u32 v0, v1")
    + prose("Functional examples:")
    + code("V_TWICE_U32(0x2) => 0x4")
    + entry("V_TALLY_U32", 2)
    + code(LONG, "S0.u32[8]")
    + prose("MODE = SIMM16[0]")[:-1]
    + prose("Picks one of two ways.", indent=3)
    + code("SCC = 1'0U")
    + entry("V_CARRY_U32", 3)
    + prose("Has no code.")
    + entry("V_CLIP_U32", 4)
    + code("if S0.u32 > 9U then", "    if S1.u32 > 9U then"),
    code("        D0.u32 = 9U", "    endif", "endif")
    + prose("2.2. VOPD Instructions")
    + prose("2.2.1. VOPD X-Instructions")
    + entry("V_DUAL_IDLE", 0)
    + prose("2.2.2. VOPD Y-Instructions")
    + entry("V_DUAL_IDLE", 0)
    + prose("2.3. LDS & GDS Instructions")
    + entry("DS_PEEK_B32", 2)
    + prose("2.3.1. LDS Instruction Limitations")
    + prose("This belongs to no entry."),
    prose("2.4. Global Instructions") + entry("GLOBAL_PEEK_B32", 9) + code("VDATA.b32 = MEM[ADDR].b32"),
]


def pages(body=MICROCODE + INSTRUCTIONS):
    """The cover, then each page with its running head and footer."""
    return COVER + [
        prose(TITLE) + page + table(None, (0, 98), ("2.1. Toy Instructions", f"{number} of {len(body)}"))
        for number, page in enumerate(body, 1)
    ]


def as_text(chosen):
    def row(line):
        text = ""
        for column, cell in line[1] if line else []:
            text = text.ljust(column) + cell
        return ("  " if line and line[0] == "code" else "") + text.rstrip() + "\n"

    return "".join("".join(map(row, page)) + "\f" for page in chosen)


def stream(data, extra=b""):
    packed = zlib.compress(data)
    return b"<< /Length %d /Filter [/FlateDecode] %s >>\nstream\n%s\nendstream" % (len(packed), extra, packed)


def pdf_file(objects, trailer=b""):
    """Object 1 is the catalogue. XREF in the trailer stands for the table's offset."""
    out, rows = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        rows.append(b"%010d 00000 n \n" % len(out))
        out += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"<< /Size %d /Root 1 0 R %s >>" % (len(rows), trailer.replace(b"XREF", b"%d" % len(out)))
    return bytes(out) + b"xref\n0 %d\n%strailer\n%s\nstartxref\n%d\n%%%%EOF\n" % (len(rows), b"".join(rows), trailer, len(out))


def pdf_of(streams, resources=b"", trailer=b""):
    """A page for each stream object. The first of them is object 3."""
    font = b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>"
    kids = b" ".join(b"%d 0 R" % (3 + len(streams) + i) for i in range(len(streams)))
    tree = b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 612 792] " % (kids, len(streams))
    tree += b"/Resources << /Font << /prose %s /code %s >> %s >> >>" % (font % b"Times-Roman", font % b"Courier", resources)
    leaves = [b"<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>" % (3 + i) for i in range(len(streams))]
    return pdf_file([b"<< /Type /Catalog /Pages 2 0 R >>", tree, *streams, *leaves], trailer)


def as_pdf(chosen):
    def content(page):
        out = []
        for number, line in enumerate(page):
            for column, cell in line[1] if line else []:
                x, size = (68.6, 7.5) if line[0] == "code" else (57.6 + column * 4.5, 10)
                cell = cell.replace("(", "\\(").replace(")", "\\)")
                cell = "\xa0" + cell[1:] if cell.startswith(" ") else cell
                out.append(f"BT {x:.1f} {770 - 13 * number} Td /{line[0]} {size} Tf ({cell}) Tj ET")
        return "\n".join(out).encode("cp1252")

    return pdf_of([stream(content(page)) for page in chosen])
