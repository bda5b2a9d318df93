// The vector ALU. Later sections work on what earlier ones have decoded.

// ---- Operands ----

@encoding
@format VOP1 VOP2 VOPC VOP3* VINTERP
S0 = SRC0

@encoding
@format VOP2 VOPC
S1 = VGPR + VSRC1

@encoding
@format VOP3* VINTERP
S1 = SRC1;
S2 = SRC2;
NEG = NEG;
CLAMP = CLMP

@encoding
@format VOP1 VOP2 VOP3* VINTERP
D0 = D0.SCALAR ? VDST : VGPR + VDST

@encoding
@format VOPC
D0 = VCC_LO

@encoding
@format VOPDX
S0 = SRCX0;
S1 = VGPR + VSRCX1;
D0 = VGPR + VDSTX;
ILLEGAL = LANES == 64

// The two destinations are never both odd or both even, so the second has no low bit of its own.
@encoding
@format VOPDY
S0 = SRCY0;
S1 = VGPR + VSRCY1;
D0 = VGPR + VDSTY * 2 + !VDSTX[0]

@encoding
@format VINTRP
S0 = VGPR + VSRC;
D0 = VGPR + VDST;
ATTR = ATTR;
ATTR_CHAN = ATTR_CHAN

// The source of a move is no register, but says which of the three parameters it takes.
@encoding
@format VINTRP
@op V_INTERP_MOV_F32
S0 = IMMEDIATE + VSRC

@encoding
@format VOP2 VOPD?
@op V_?(DUAL_)@(FMA|MAD)@(AK|MK)_*
SIMM32 = LITERAL

// Beside a literal, the second VGPR follows one index bit of M0 in some opcodes and the next in others.
@encoding
@isa vector-modes
@format VOP2
@op V_@(FMA|MAD)@(AK|MK)_*
TIED_INDEX_BITS = 0x6000

@encoding
@format VOP3 VOP3A VOP3SD VOP3B
OMOD = OMOD

// The third source field names the lane mask that is read.
@encoding
@format VOP3 VOP3A VOP3SD VOP3B
@op V_CNDMASK_* V_*_CO_CI_* V_@(ADDC|SUBB|SUBBREV)_*
VCC = SRC2

@encoding
@format VOP3SD VOP3B
VCC_OUT = SDST

@encoding
@format VOP3 VOP3A
ABS = ABS

@encoding
@format VOP3 VOP3A VINTERP
OPSEL = OPSEL

// The long form of an interpolation has the attribute in its first source field. The second source, with its
// modifiers, becomes S0 as in the short form, and OPSEL[0] chooses the attribute's half.
@encoding
@isa gfx10
@format VOP3
@op V_INTERP_*
ATTR = SRC0[5 : 0];
ATTR_CHAN = SRC0[7 : 6];
OPSEL[0] = SRC0[8];
S0 = SRC1;
NEG = { NEG[2], NEG[0], NEG[1] };
ABS = { ABS[2], ABS[0], ABS[1] }

@encoding
@isa gfx10
@format VOP3
@op V_INTERP_MOV_F32
S0 = IMMEDIATE + SRC1

@encoding
@format VOP3P
@except V_?(S)MFMA*_F*[0-9]X[0-9]* V_?(S)MFMA*_I*[0-9]X[0-9]*
NEG_HI = NEG_HI;
OPSEL = OPSEL;
OPSEL_HI = { OPSEL_HI2, OPSEL_HI }

// A compare that is always false or always true has sources all the same, and so may have a literal.
@encoding
@format VOPC VOP3 VOP3A
@op V_CMP?(X)_@(F|T|TRU)_*
S0.WORDS = S1.WORDS = 1

@encoding
@format VOPC VOP3 VOP3A
@op V_CMP?(X)_@(F|T|TRU)_?16
S0.HALF = S1.HALF = 1

@encoding
@format VOPC VOP3 VOP3A
@op V_CMP?(X)_@(F|T|TRU)_?64
S0.WORDS = S1.WORDS = 2

// OPSEL_HI chooses each source's type, and so that of an inline constant.
@encoding
@format VOP3P
@op V_@(FMA|MAD)_MIX*
S0.IS_F16 = OPSEL_HI[0];
S1.IS_F16 = OPSEL_HI[1];
S2.IS_F16 = OPSEL_HI2

// ---- AccVGPRs and matrices ----

@encoding
@format VOP1 VOP3A VOP3P
@op V_ACCVGPR_READ* V_ACCVGPR_MOV_B32
if SRC0 >= VGPR then
    S0 = ACCVGPR + SRC0[7 : 0]
endif

@encoding
@format VOP1 VOP3A VOP3P
@op V_ACCVGPR_WRITE* V_ACCVGPR_MOV_B32
D0 = ACCVGPR + VDST

@encoding
@isa cdna
@format VOP3P
@op V_MFMA_* V_SMFMAC_*
@except V_MFMA_LD_SCALE_B32
NEG = CLAMP = 0;
CBSZ = CBSZ;
ABID = ABID;
BLGP = BLGP;
D0 = (ACC_CD ? ACCVGPR : VGPR) + VDST;
if ACC[0] && SRC0 >= VGPR then
    S0 = ACCVGPR + SRC0[7 : 0]
endif;
if ACC[1] && SRC1 >= VGPR then
    S1 = ACCVGPR + SRC1[7 : 0]
endif

@encoding
@isa cdna
@format VOP3P
@op V_MFMA_[FI]*
if ACC_CD && SRC2 >= VGPR then
    S2 = ACCVGPR + SRC2[7 : 0]
endif

@encoding
@format VOP3P
@op V_MFMA_LD_SCALE_B32
IS_PREFIX = 1;
SCALE_A = SRC0;
SCALE_B = SRC1

// CBSZ and BLGP choose elements of 8, 8, 6, 6 or 4 bits.
@encoding
@isa cdna
@format VOP3P
@op V_MFMA_*_F8F6F4
TAKES_PREFIX = 1;
SCALE_A.WORDS = SCALE_B.WORDS = PREFIXED;
S0.WORDS = CBSZ == 4 ? 4 : CBSZ == 2 || CBSZ == 3 ? 6 : 8;
S1.WORDS = BLGP == 4 ? 4 : BLGP == 2 || BLGP == 3 ? 6 : 8

// ---- DPP and SDWA, which a code in the first source field announces ----

@encoding
@isa rdna
@format VOP1 VOP2 VOPC VOP3*
@except V_INTERP_*
if SRC0 == 250 then
    EXTENSION = WITH_DPP16;
    S0 = VGPR + DPP16.SRC0;
    DPP_CTRL = DPP16.DPP_CTRL;
    // Shifts by 0, and the gaps in the manuals' table of controls.
    RESERVED = DPP16.DPP_CTRL == 0x100 || DPP16.DPP_CTRL == 0x110 || DPP16.DPP_CTRL == 0x120 ||
        DPP16.DPP_CTRL[8 : 4] == 0x13 || (DPP16.DPP_CTRL >= 0x142 && DPP16.DPP_CTRL < 0x150) || DPP16.DPP_CTRL >= 0x170;
    FI = DPP16.FI;
    BOUND_CTRL = DPP16.BC;
    BANK_MASK = DPP16.BANK_MASK;
    ROW_MASK = DPP16.ROW_MASK
elsif SRC0 == 233 || SRC0 == 234 then
    EXTENSION = WITH_DPP8;
    S0 = VGPR + DPP8.SRC0;
    DPP_CTRL[11 : 0] = { DPP8.LANE_SEL3, DPP8.LANE_SEL2, DPP8.LANE_SEL1, DPP8.LANE_SEL0 };
    DPP_CTRL[23 : 12] = { DPP8.LANE_SEL7, DPP8.LANE_SEL6, DPP8.LANE_SEL5, DPP8.LANE_SEL4 };
    FI = SRC0 == 234
endif

@encoding
@isa gfx10
@format VOP3*
@except V_INTERP_*
ILLEGAL = SRC0 == 233 || SRC0 == 234 || SRC0 == 250

@encoding
@isa rdna
@format VOP1 VOP2 VOPC
if SRC0 == 250 then
    NEG = { DPP16.SRC1_NEG, DPP16.SRC0_NEG };
    ABS = { DPP16.SRC1_ABS, DPP16.SRC0_ABS }
endif

@encoding
@isa cdna
@format VOP1 VOP2 VOPC
if SRC0 == 250 then
    EXTENSION = WITH_DPP16;
    S0 = VGPR + DPP.SRC0;
    DPP_CTRL = DPP.DPP_CTRL;
    RESERVED = DPP.DPP_CTRL == 0x100 || DPP.DPP_CTRL == 0x110 || DPP.DPP_CTRL == 0x120 ||
        (DPP.DPP_CTRL[8 : 4] == 0x13 && DPP.DPP_CTRL[1 : 0] != 0) || (DPP.DPP_CTRL >= 0x144 && DPP.DPP_CTRL < 0x150) ||
        DPP.DPP_CTRL >= 0x160;
    BOUND_CTRL = DPP.BC;
    BANK_MASK = DPP.BANK_MASK;
    ROW_MASK = DPP.ROW_MASK;
    NEG = { DPP.SRC1_NEG, DPP.SRC0_NEG };
    ABS = { DPP.SRC1_ABS, DPP.SRC0_ABS }
endif

@encoding
@isa gfx10 cdna
@format VOP1 VOP2 VOPC
if SRC0 == 249 then
    EXTENSION = WITH_SDWA;
    S0 = SDWA.S0 ? SDWA.SRC0 : VGPR + SDWA.SRC0;
    SRC0_SEL = SDWA.SRC0_SEL;
    RESERVED = SDWA.SRC0_SEL == 7;
    SEXT = { SDWA.SRC1_SEXT, SDWA.SRC0_SEXT };
    NEG = { SDWA.SRC1_NEG, SDWA.SRC0_NEG };
    ABS = { SDWA.SRC1_ABS, SDWA.SRC0_ABS }
endif

@encoding
@isa gfx10 cdna
@format VOP2 VOPC
if SRC0 == 249 then
    S1 = SDWA.S1 ? VSRC1 : VGPR + VSRC1;
    SRC1_SEL = SDWA.SRC1_SEL;
    RESERVED = RESERVED || SDWA.SRC1_SEL == 7
endif

@encoding
@isa gfx10 cdna
@format VOP1 VOP2
if SRC0 == 249 then
    DST_SEL = SDWA.DST_SEL;
    DST_UNUSED = SDWA.DST_U;
    CLAMP = SDWA.CLMP;
    OMOD = SDWA.OMOD;
    RESERVED = RESERVED || SDWA.DST_SEL == 7 || SDWA.DST_U == 3
endif

@encoding
@isa gfx10 cdna
@format VOPC
if SRC0 == 249 && SDWAB.SD then
    D0 = SDWAB.SDST
endif

// ---- In the short formats, the top bit of a 16-bit operand's VGPR number chooses the register's half ----

// These choose the half in their own pseudocode, so their signatures show the whole register.
@encoding
@isa rdna
@format VOP1 VOP3
@op V_CVT_PK_F32_[FB][FP]8
S0.HALF = 1

@encoding
@isa rdna
@format VOP3
@op V_CVT_PK_[FB][FP]8_F32
D0.HALF = 1

@encoding
@isa gfx11 gfx12
@format VOP1 VOP2 VOPC
if S0.HALF && S0.CODE >= VGPR + 128 then
    S0 = S0.CODE - 128;
    OPSEL[0] = 1
endif;
if S1.HALF && S1.CODE >= VGPR + 128 then
    S1 = S1.CODE - 128;
    OPSEL[1] = 1
endif;
if D0.HALF && D0.CODE >= VGPR + 128 then
    D0 = D0.CODE - 128;
    OPSEL[3] = 1
endif
