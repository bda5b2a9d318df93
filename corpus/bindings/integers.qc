// What the integer instructions' pseudocode does not show about their operands and CLAMP.

// OPSEL picks the half that holds a shift count or a class mask.
@define
@op V_ALIGN@(BIT|BYTE)_B32
@operand S2 b16

@define
@op V_CMP?(X)_CLASS_F16
@operand S1 b16

// RDNA3 takes these halves by slices of the whole register.
@define
@op V_@(LSH[LR]|ASHR)REV_[BI]16
@operand S1 D0 b16

// A literal is extended by its sign only for a signed operand.
@define
@op S_@(ASHR|BFE)_I64 S_@(CLS|FLBIT)_I32_I64
@operand S0 i64

@define
@op V_CMP?(X)_*_I64
@operand S0 S1 i64

@define
@op V_ASHRREV_I64
@operand S1 i64

@define
@op V_MAD?(_CO)_I64_I32
@operand S2 i64

@define
@op V_?(PK_)MUL_LO_U16
@source the manuals' note on V_MUL_LO_U16, and their prose on packed math
SATURATES = CLAMP
