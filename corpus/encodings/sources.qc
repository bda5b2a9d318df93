// What a source code below 256 means, from the manuals' tables of scalar operands. The codes of M0 and of the null
// register differ between families, and are declared in isas.qc.

@encoding
@code 0:123 register
@code 126:127 register
@code 128:192 integers 0 64
@code 193:208 integers -1 -16
@code 235 shared-base
@code 236 shared-limit
@code 237 private-base
@code 238 private-limit
@code 251 vccz
@code 252 execz
@code 253 scc
@code 255 literal

// 0.5, 1, 2 and 4, each with both signs, and 1/(2 pi): as an f16, a bf16, an f32 and an f64.
@encoding
@code 240 float 0x3800 0x3f00 0x3f000000 0x3fe0000000000000
@code 241 float 0xb800 0xbf00 0xbf000000 0xbfe0000000000000
@code 242 float 0x3c00 0x3f80 0x3f800000 0x3ff0000000000000
@code 243 float 0xbc00 0xbf80 0xbf800000 0xbff0000000000000
@code 244 float 0x4000 0x4000 0x40000000 0x4000000000000000
@code 245 float 0xc000 0xc000 0xc0000000 0xc000000000000000
@code 246 float 0x4400 0x4080 0x40800000 0x4010000000000000
@code 247 float 0xc400 0xc080 0xc0800000 0xc010000000000000
@code 248 float 0x3118 0x3e22 0x3e22f983 0x3fc45f306dc9c882

// An inline constant fills only the low element of a packed operand, but for these.
@define
@isa rdna
@op V_?(DUAL_)DOT2*F16 V_PK_FMAC_F16
@source an assumption, not measured on a GPU
FACTORS_REPEAT_CONSTANTS = 1'1U

@define
@op V_WMMA_* V_MFMA_*
@source an assumption, not measured on a GPU
ADDEND_REPEATS_CONSTANTS = 1'1U
