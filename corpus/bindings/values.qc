// These move or combine bits of any type, though their text may view them as integers. A float that is given
// to `qcode eval` for one of their operands therefore stands for its bits.
@define
@op *_B@(16|32|64|96|128|256|512)?(_*) *_DWORD* *_FORMAT_* *_BLOCK V_CNDMASK_* V_PERMLANE* V_ACCVGPR_*
@source the instructions' names
TAKES_ANY_BITS = 1

// Where these view a source as plain bits, it holds short floats side by side, or flags. No one float
// stands for those.
@define
@op V_CMP*_CLASS_* V_CVT_*_@(FP8|BF8|FP6|BF6|FP4) V_DOT* V_*MFMA* V_*WMMA*
@source the instructions' names
TAKES_PACKED_BITS = 1

// A float that is given for a source is an f16 where the source's bit of OPSEL_HI is set.
@define
@op V_@(FMA|MAD)_MIX*
@source the instructions' descriptions
OPSEL_HI_MAKES_F16 = 1
