// The instances of vISA instructions whose pages do not give them as plain types: NAME SUFFIX TYPE..., with a type for
// each operand in the page's order. The last type repeats.

// These are named by their results. An 8-bit float is held in a ub, and a TF32 number in a ud.
@table instances
@isa visa
@source the pages' notes
FCVT hf hf ub
FCVT ub ub hf
FCVT f f ud
FCVT ud ud f
SRND hf hf f uw
SRND ub ub hf ub

// These are named by the precisions of Src1 and Src2.
@table instances
@isa visa
@source the page's table of legal combinations
DPAS?(W) u8.u8 d d ud
DPAS?(W) u8.s8 d d ud
DPAS?(W) u8.u4 d d ud
DPAS?(W) u8.s4 d d ud
DPAS?(W) u8.u2 d d ud
DPAS?(W) u8.s2 d d ud
DPAS?(W) s8.u8 d d ud
DPAS?(W) s8.s8 d d ud
DPAS?(W) s8.u4 d d ud
DPAS?(W) s8.s4 d d ud
DPAS?(W) s8.u2 d d ud
DPAS?(W) s8.s2 d d ud
DPAS?(W) u4.u8 d d ud
DPAS?(W) u4.s8 d d ud
DPAS?(W) u4.u4 d d ud
DPAS?(W) u4.s4 d d ud
DPAS?(W) u4.u2 d d ud
DPAS?(W) u4.s2 d d ud
DPAS?(W) s4.u8 d d ud
DPAS?(W) s4.s8 d d ud
DPAS?(W) s4.u4 d d ud
DPAS?(W) s4.s4 d d ud
DPAS?(W) s4.u2 d d ud
DPAS?(W) s4.s2 d d ud
DPAS?(W) u2.u8 d d ud
DPAS?(W) u2.s8 d d ud
DPAS?(W) u2.u4 d d ud
DPAS?(W) u2.s4 d d ud
DPAS?(W) u2.u2 d d ud
DPAS?(W) u2.s2 d d ud
DPAS?(W) s2.u8 d d ud
DPAS?(W) s2.s8 d d ud
DPAS?(W) s2.u4 d d ud
DPAS?(W) s2.s4 d d ud
DPAS?(W) s2.u2 d d ud
DPAS?(W) s2.s2 d d ud
DPAS?(W) hf.hf f f ud
DPAS?(W) bf.bf f f ud
DPAS?(W) tf32.tf32 f f ud
