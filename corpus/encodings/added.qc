// Instructions that LLVM emits or assembles and that the manuals have no entry for.

@instruction S_WAITCNT_DEPCTR SOPP 8
@isa gfx11
@reason A wait that compilers emit around hazards.
@evidence inferred: LLVM has it as a wait, with no effect on any value
nop()

@instruction S_WAIT_ALU SOPP 8
@isa gfx12
@reason A wait that compilers emit around hazards. The manual has it in the opcode table alone.
@evidence prose: the section on data dependencies
nop()

@instruction S_TTRACEDATA SOPP 58
@isa gfx11 gfx12
@reason A marker for the thread tracer, with no effect on the wave.
nop()

@instruction S_TTRACEDATA_IMM SOPP 59
@isa gfx11 gfx12
@reason A marker for the thread tracer, with no effect on the wave.
nop()

@instruction V_MFMA_LD_SCALE_B32 VOP3P 44
@isa cdna4
@reason The first half of a scaled matrix product. It is never run alone.
nop()

@instruction V_SCREEN_PARTITION_4SE_B32 VOP1 55
@isa cdna
@reason The shader engines that a rectangle on the screen covers. CDNA2's manual has it, and LLVM gives it to all of CDNA.
@evidence edition: CDNA2
D0.u32 = engines_covered(S0.u32)

@instruction V_SCREEN_PARTITION_4SE_B32 VOP3A 375
@isa cdna
@reason The long form of the VOP1 instruction of this name.
@evidence edition: CDNA2
D0.u32 = engines_covered(S0.u32)

@instruction V_EXP_LEGACY_F32 VOP1 75
@isa cdna
@reason A power of two. CDNA2's manual has it, without saying how it differs from V_EXP_F32.
@evidence assumed
approximate();
D0.f32 = v_exp_f32(S0.f32)

@instruction V_EXP_LEGACY_F32 VOP3A 395
@isa cdna
@reason The long form of the VOP1 instruction of this name.
@evidence assumed
approximate();
D0.f32 = v_exp_f32(S0.f32)

@instruction V_LOG_LEGACY_F32 VOP1 76
@isa cdna
@reason A logarithm to base 2. CDNA2's manual has it, without saying how it differs from V_LOG_F32.
@evidence assumed
approximate();
D0.f32 = v_log_f32(S0.f32)

@instruction V_LOG_LEGACY_F32 VOP3A 396
@isa cdna
@reason The long form of the VOP1 instruction of this name.
@evidence assumed
approximate();
D0.f32 = v_log_f32(S0.f32)

@instruction EXP EXP 0
@isa gfx10 gfx11
@reason The manual describes exports without an entry.
export_to_host()

@instruction EXPORT VEXPORT 0
@isa gfx12
@reason The manual describes exports without an entry.
export_to_host()

@define
// The corners of a rectangle, which wraps round, are tiles of 2 bits each way. The result has a bit for each of the four
// shader engines that owns one of its tiles.
engines_covered = lambda(corners) (
    is_between = lambda(tile, first, last) (((tile - first) & 3U) <= ((last - first) & 3U));
    engines = 0U;
    for x in 0U : 3U do
        for y in 0U : 3U do
            covered = is_between(x, corners[7 : 6], corners[3 : 2]) && is_between(y, corners[5 : 4], corners[1 : 0]);
            engines |= 32'U(covered) << { x[0] ^ y[1], y[0] ^ x[1] }
        endfor
    endfor;
    engines);

export_to_host = lambda() (
    on_host())
