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

// What annotate shows for one channel, where the text has branches that the instance settles, or would mislead.
@table shorthands
@isa visa
@source the pages' texts
* CMP.eq.bool.* dst[i] = src0[i] == src1[i]
* CMP.ne.bool.* dst[i] = src0[i] != src1[i]
* CMP.gt.bool.* dst[i] = src0[i] > src1[i]
* CMP.ge.bool.* dst[i] = src0[i] >= src1[i]
* CMP.lt.bool.* dst[i] = src0[i] < src1[i]
* CMP.le.bool.* dst[i] = src0[i] <= src1[i]
* CMP.eq.* dst[i] = all_ones_if(src0[i] == src1[i])
* CMP.ne.* dst[i] = all_ones_if(src0[i] != src1[i])
* CMP.gt.* dst[i] = all_ones_if(src0[i] > src1[i])
* CMP.ge.* dst[i] = all_ones_if(src0[i] >= src1[i])
* CMP.lt.* dst[i] = all_ones_if(src0[i] < src1[i])
* CMP.le.* dst[i] = all_ones_if(src0[i] <= src1[i])
* MOV.@(bool|*.bool) dst[i] = src0
* EXP.* dst[i] = 2.0 ** src0[i]
* LOG.* dst[i] = log2(src0[i])
* MADW.* { high_half, dst[i] } = src0[i] * src1[i] + src2[i]
