// The float instructions that depart from MODE or from the usual modifiers.

@define
@op V_?(S_)@(EXP|LOG|RCP|RCP_IFLAG|RSQ|SQRT|COS)?(_LEGACY)_F32 V_FMA?(C)_@(DX9_ZERO|LEGACY)_F32 V_CUBE??_F32
@source RDNA4's list of the instructions that always flush, the other manuals' notes, and measured on gfx1100 and gfx1201
keeps_inputs = mode_keeps_outputs = lambda(x) (1'0U)

// One unit runs all the unfused f16 multiply-adds.
@define
@isa cdna
@op V_MA[CD]_F16 V_MAD[AM]K_F16 V_MAD_LEGACY_F16
@source the manual's note on V_MAD_F16; LLVM uses none of these where denormals matter
keeps_inputs = mode_keeps_outputs = lambda(x) (1'0U)

@define
@op V_MA[CD]_F32 V_MAD[AM]K_F32 V_MAD_LEGACY_F32
@evidence inferred: from CDNA2's note on V_MAD_F32
keeps_inputs = mode_keeps_outputs = lambda(x) (1'0U)

@define
@op V_DIV_FMAS_*
@source the manuals' notes, and measured on gfx1100 and gfx1201
keeps_inputs = lambda(x) (1'1U)

// A pair of halves takes CLAMP but not OMOD.
@define
@op V_CVT_PK?(_)RTZ_F16_F32 V_CVT_PK_F16_F32 V_PACK_B32_F16 V_PK_FMAC_F16
@source the manuals' prose on output modifiers
@operand D0 f16x2
omod_is_active = lambda(x) (1'0U)

@define
@isa cdna
@op V_M@(IN|AX)IMUM3_F32
@source the manual's note that these run as if IEEE were set
omod_applies = lambda(x) (1'0U)

// These write the whole register themselves: the result is in the half that OPSEL picks.
@define
@isa cdna
@op V_MAC_F16 V_@(MAD|FMA|DIV_FIXUP)_LEGACY_F16
@source the manual's notes on these instructions
@operand D0 b32
finish_result = lambda(value, index, element, count, old) (
    value[OPSEL[3] ? 16 : 0 +: 16] = clamped(output_modified(value[OPSEL[3] ? 16 : 0 +: 16].f16));
    value)

@define
@isa cdna
@op V_*_LEGACY_[FIU]16
@source the manual's notes on these instructions
@reads OPSEL
selects_half = lambda(index) (index < 3 && OPSEL[index]);
in_legacy_half = lambda(x) (OPSEL[3] ? { x, D0[15 : 0] } : { 16'0U, x })

// These run once for the wave, whatever EXEC is, and clear the high half of a 16-bit result.
@define
@op V_S_*
@source the manual's prose on these instructions
IS_VECTOR = 1'0U;
LANE_ENABLED = 1'1U;
KEEPS_OTHER_HALF = 1'0U;
selects_half = lambda(index) (1'0U)

@define
@op V_S_*_F16
@operand D0 f16

// It takes ABS and NEG, but its constants are integers.
@define
@op V_MOV_B64
@source the manual's note on this instruction
modify_source = lambda(value, index, element, count) (
    index == 0 ? bits(with_sign_modifiers(value.f64, ABS[0], NEG[0])) : value)
