// What the names in the ALU instructions' pseudocode stand for, and the operands whose type it does not show.

@define
laneId = lane_number();
WAVE32 = wave_size() == 32;
WAVE64 = wave_size() == 64;
EXEC_LO = EXEC[31 : 0];
EXEC_HI = EXEC[63 : 32];
// Register numbers.
SRC0 = S0_NUMBER;
SRC1 = S1_NUMBER;
SRC2 = S2_NUMBER;
DST = VDST = D0_NUMBER;
TRAPSTS.INVALID = TRAPSTS[0]

@define
@format VOP3SD VOP3B VOP3
D1 = VCC[laneId]

// A file of bare pseudocode has this format.
@define
@format VOP3
MEM.read = lambda(address, width) (load("GLOBAL", address, width));
MEM.write = lambda(address, value) (store("GLOBAL", address, value))

@define
@format SOPK SOPP
SIMM16 = SIMM16.i16

// RDNA4 calls the immediate of its SOPK arithmetic S0, and CDNA calls that of its compares S1.
@define
@isa gfx12 cdna
@format SOPK
@except S_SETREG_* S_CMPK_* S_CBRANCH_*
S0 = SIMM16.i16

@define
@isa cdna
@format SOPK
S1 = SIMM16.i16

// The 16-bit literal of V_MADMK_F16 and V_MADAK_F16.
@define
@isa cdna
@format VOP2
SIMM16 = SIMM32[15 : 0]

@define
@format VOP3A
INST.ABS = ABS;
INST.NEG = NEG;
INST.OMOD = OMOD

// A source of four bits, in sixteenths.
@define
@op V_CVT_OFF_F32_I4
CVT_OFF_TABLE.read = lambda(i, width) (ieee_multiply(ieee_convert(0.0F, i.i4, NEAREST), 0.0625F, NEAREST))

// Moves take ABS and NEG, though their text is untyped.
@define
@op V_CNDMASK_B32 V_MOV_B32 V_DUAL_CNDMASK_B32 V_DUAL_MOV_B32
@operand S0 S1 f32

@define
@op V_CNDMASK_B16 V_MOV_B16
@operand S0 S1 f16

@define
@op V_*REV_[BI]16
@except V_PK_*
@operand S0 b16

@define
@op V_PK_*_[BIU]16 V_DOT2*_[IU]16
@operand S0 S1 b16x2

@define
@op V_PK_MAD_[IU]16
@operand S2 b16x2

// These gather their result in an untyped variable.
@define
@op V_PK_*_F16
@operand D0 f16x2

@define
@op V_PK_*_F32
@operand D0 f32x2

@define
@op V_READLANE_B32 V_READFIRSTLANE_B32
@operand D0 S1 scalar

@define
@op V_WRITELANE_B32
@operand S0 S1 scalar

@define
@op V_PERMLANE16_B32 V_PERMLANEX16_B32
@operand S1 S2 scalar

@define
@op V_S_*
@operand D0 S0 scalar

// A class test sees denormals whatever MODE says.
@define
@op V_CMP*_CLASS_*
keeps_inputs = lambda(x) (1'1U)
