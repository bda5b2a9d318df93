// Types that the pseudocode does not show, and that decide an operand's registers or the bits of a constant.

// Read a bit or a piece at a time, but one 64-bit value.
@define
@op S_@(CTZ|CLZ|FF0|FF1|FLBIT|BCNT0|BCNT1)_I32_[BU]64 S_@(QUADMASK|WQM|BREV)_B64 V_?(M)QSAD_*
@source LLVM's assembler
@operand S0 b64

@define
@op V_?(M)QSAD_PK_*
@source LLVM's assembler
@operand S2 b64
// The ten bits of a class mask are in a whole register.
@define
@op V_CMP*_CLASS_F@(32|64)
@source LLVM's assembler
@operand S1 b32
// The index of a sparse product is one register.
@define
@isa gfx12
@op V_SWMMAC_*
@source LLVM's assembler
@operand S2 b32

@define
@op DS_ORDERED_COUNT
@source LLVM's assembler
@operand D0 b32
// A literal is sign-extended for these.
@define
@op S_@(ASHR|BFE|CLS_I32|FLBIT_I32)_I64
@source the manuals' rule for 64-bit literals
@operand S0 i64

@define
@op V_CMP*_I64
@source the manuals' rule for 64-bit literals
@operand S0 S1 i64

@define
@op V_ASHRREV_I64
@source the manuals' rule for 64-bit literals
@operand S1 i64

@define
@op V_MAD?(_CO)_I64_I32
@source the manuals' rule for 64-bit literals
@operand S2 i64
