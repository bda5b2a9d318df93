// These move or combine bits of any type, though their text may view them as integers. A float that is given
// to `qcode eval` for one of their operands therefore stands for its bits.
@define
@op *_B@(16|32|64|96|128|256|512)?(_*) *_DWORD* *_FORMAT_* *_BLOCK V_CNDMASK_* V_PERMLANE* V_ACCVGPR_*
@source the instructions' names
TAKES_ANY_BITS = 1
