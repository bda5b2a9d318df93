// Comparisons: into SCC, into a lane mask, or into EXEC.

@family S_CMP_{integer-relation}_{I32,U32,U64}
@says Compares two $2 numbers, and sets SCC if S0 ${is} S1.
SCC = S0.$2 ${relation} S1.$2

@family S_CMPK_{integer-relation}_{signedness}32
@says Compares a register with ${a_signed} 16-bit constant, and sets SCC if it ${is} the constant.
SCC = S0.${letter}32 ${relation} 32'${cast}(SIMM16.${letter}16)

@family {S}_CMP_{float-relation}_{float}
@says Compares two $3 numbers, and sets SCC if ${when}.
SCC = ${holds}

@words compare target acts
@isa cdna
CMP  ; D0.u64[laneId]                    ; marks the lanes
CMPX ; D0.u64[laneId] = EXEC.u64[laneId] ; marks and leaves enabled only the lanes

@words compare target acts
@isa rdna
CMP  ; D0.u64[laneId]   ; marks the lanes
CMPX ; EXEC.u64[laneId] ; leaves enabled only the lanes

@family V_{compare}_{integer-relation}_{I,U}{16,32,64}
@says Compares two $3$4 numbers, and ${acts} where S0 ${is} S1.
${target} = S0.$3$4 ${relation} S1.$3$4

@family V_{compare}_{float-relation}_{float}
@says Compares two $3 numbers, and ${acts} where ${when}.
${target} = ${holds}

@words constant-relation holds which
F     ; 1'0U ; none
T,TRU ; 1'1U ; all

@family V_{compare}_{constant-relation}_{F,I,U}{16,32,64}
@says Ignores its sources, and ${acts} that pass: ${which} do.
${target} = ${holds}

@family V_{compare}_CLASS_{float}
@says Classifies an $2 as a NaN, an infinity, a normal, a denormal or a zero, and ${acts} where S1 has that class's bit.
${target} = S1.u32[float_class(S0.$2)]
