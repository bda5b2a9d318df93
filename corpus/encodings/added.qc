// Instructions that LLVM emits or assembles and that the manuals have no entry for.

@instruction S_WAITCNT_DEPCTR SOPP 8
@isa gfx11
@reason A wait that compilers emit around hazards.
nop()

@instruction S_WAIT_ALU SOPP 8
@isa gfx12
@reason A wait that compilers emit around hazards. The manual has it in the opcode table alone.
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

@instruction EXP EXP 0
@isa gfx10 gfx11
@reason The manual describes exports without an entry.
export_to_host()

@instruction EXPORT VEXPORT 0
@isa gfx12
@reason The manual describes exports without an entry.
export_to_host()

@define
export_to_host = lambda() (
    on_host())
