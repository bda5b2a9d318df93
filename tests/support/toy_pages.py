"""Pages in the form of Intel's vISA specification, for instructions of our own."""

PAGE = """<!-- A made-up instruction. -->

## Opcode

  {name} = 0x21

## Semantics

```
{code}
```

## Description

```
    Does something to <src0>
    in each lane.
```

- **Exec_size(ub):** How many lanes

  - Bit[2..0]: a power of two

    - 0b000:  1 lane
    - 0b001:  2 lanes

{operands}

#### Properties
- **Supported Types:** {types}
{properties}

## Text
```
{name} <dst> <src0>
```
"""
MODIFIERS = "- **Saturation:** Yes\n- **Source Modifier:** arithmetic"


def operand(name, encoding="vec_operand"):
    return f"- **{name}({encoding}):** Some registers. Operand class: general\n"


def each_channel(statements, header="i = 0; i < exec_size; i++"):
    return f"for ({header})\n  if (ChEn[i]) {{\n    {statements}\n  }}"


def page(name, code, types="UD,D", sources=1, properties="", more=""):
    operands = [operand("Dst"), *(operand(f"Src{number}") for number in range(sources)), more]
    return PAGE.format(name=name, code=code, types=types, operands="\n".join(operands), properties=properties)


SAMPLES = [
    ("TWICE", each_channel("dst[i] = src0[i] + src0[i];"), "UD,D,UB,F.{NEW+}HF", 1, MODIFIERS),
    ("LENGTH", each_channel("UD x = src0[i]; UD n = 0;\n while (x != 0) { x >>= 1; ++n; }\n dst[i] = n;"), "UD"),
    ("MEAN", each_channel("dst[i] = (src0[i] + src1[i]) >> 1;"), "UD,D", 2),
    ("PEEK", "dst[0] = *(where + 4);", "UD", 1, "", operand("Where", "raw_operand")),
]

# It uses each rule of the dialect's grammar.
EVERY_FORM = """/* One
   comment. */
int k; // Another.

for (k = 0; k < 2;) k++
for (unsigned j = 3; j > 0; --j) { if (j is odd) break; }
while (!k) ;
if (a[1, 2:3].b less_than - -c) *(& &p + 1) = m = (UD)~x(1F, 0.5f, 0xffU)
else if (a) { y <<= undefined }
else { z = a ? b : c || d }
"""
