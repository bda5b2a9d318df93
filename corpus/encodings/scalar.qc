// The scalar ALU and program control.

@encoding
@format SOP1 SOP2 SOPC
S0 = SSRC0

@encoding
@format SOP2 SOPC
S1 = SSRC1

@encoding
@format SOP1 SOP2 SOPK
D0 = SDST

@encoding
@format SOPK
S0 = SDST

@encoding
@format SOPK SOPP
SIMM16 = SIMM16;
DISTANCE = signext(SIMM16) * 4

@encoding
@format SOPK SOP2
@op S_SETREG_IMM32_B32 S_FMA@(AK|MK)_*
SIMM32 = LITERAL

@encoding
@format SOPK SOPP
@op S_BRANCH S_CBRANCH_* S_CALL_B64 S_SUBVECTOR_LOOP_*
BRANCHES = 1

// SIMM16 has the register's number, and then the lowest bit that is read. The flags are the register's lowest bits.
@encoding
@isa gfx10 gfx11 cdna
@format SOPK
@op S_GETREG_B32
READS_FLAGS = SIMM16[5 : 0] == 3 && SIMM16[10 : 6] < 9

@encoding
@isa gfx12
@format SOPK
@op S_GETREG_B32
READS_FLAGS = (SIMM16[5 : 0] == 17 || SIMM16[5 : 0] == 18) && SIMM16[10 : 6] < 7

// Source fields that hold a plain number.
@encoding
@format SOP1
@op S_SENDMSG_RTN_*
S0 = IMMEDIATE + SSRC0;
S0.WORDS = D0.WORDS = 1

// Operands that are reached by their number show no size.
@encoding
@format SOP1
@op S_MOVREL?_B64
S0.WORDS = D0.WORDS = 2

@encoding
@format SOP1
@op S_SENDMSG_RTN_B64
D0.WORDS = 2

@encoding
@format SOPC
@op S_SET_GPR_IDX_ON
S1 = IMMEDIATE + SSRC1

// Operands that the pseudocode has no use for. A source among them may bring a literal.
@encoding
@format SOPK
@op S_WAITCNT_*
S0.WORDS = 1

@encoding
@format SOP1
@op S_SLEEP_VAR S_ALLOC_VGPR S_BARRIER_@(SIGNAL*|INIT|JOIN) S_GET_BARRIER_STATE
S0.WORDS = 1

@encoding
@format SOP2
@op S_RFE_RESTORE_B64
S1.WORDS = 1
