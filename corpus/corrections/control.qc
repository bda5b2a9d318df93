// Program control that the manuals give only as prose.

@correction
@op S_WAIT_EVENT S_WAIT_ALU S_WAITCNT_DEPCTR S_SLEEP* S_WAKEUP S_DELAY_ALU S_CLAUSE S_SET_INST_PREFETCH_DISTANCE
@op S_ICACHE_INV S_INST_PREFETCH S_INCPERFLEVEL S_DECPERFLEVEL S_TTRACEDATA* V_NOP V_PIPEFLUSH
@reason There is no pseudocode. These affect only timing, caches and profiling.
@evidence prose
@witness S_WAKEUP SIMM16=1 SCC=1 => SCC=1 EVENT=0
@replaces none
nop()

@correction
@op S_WAITCNT S_WAIT?(CNT)_*CNT S_WAIT_IDLE
@reason There is no pseudocode. The wave waits until few enough of its accesses are unfinished.
@evidence prose
@witness S_WAITCNT SIMM16=0 SCC=1 => SCC=1 EVENT=0
@replaces none
wait_for_counts()

@correction
@op S_SETPRIO
@reason There is no pseudocode. The priority changes only timing, but S_GETREG can read it.
@evidence prose: the tables of hardware registers
@witness rdna3:S_SETPRIO SIMM16=6 STATUS=0x8 => STATUS=0x10
@witness cdna4:S_SETPRIO SIMM16=3 => STATUS=0x18
@replaces none
USER_PRIORITY = SIMM16[1 : 0]

@correction
@op S_ENDPGM*
@reason There is no pseudocode.
@evidence prose
@witness S_ENDPGM SIMM16=0 => EVENT=1
@replaces none
EVENT = EVENT_END_PROGRAM

@correction
@op S_SETKILL
@reason There is no pseudocode.
@evidence prose
@witness SIMM16=1 => EVENT=1
@witness SIMM16=2 => EVENT=0
@replaces none
EVENT = SIMM16[0] ? EVENT_END_PROGRAM : EVENT_DONE

@correction
@op S_SETHALT
@reason There is no pseudocode.
@evidence prose
@witness rdna3: SIMM16=1 => EVENT=6 STATUS=0x2000
@witness rdna3: SIMM16=1 STATUS=0x20 => EVENT=0 STATUS=0x2020
@witness rdna4: SIMM16=5 STATUS=0x20 => EVENT=6 STATUS=0x800020
@replaces none
if HAS_FATAL_HALT && SIMM16[2] then
    STATUS[23] = SIMM16[0];
    EVENT = SIMM16[0] ? EVENT_HALT : EVENT_DONE
else
    HALTED = SIMM16[0];
    EVENT = SIMM16[0] && !WAVE_STATUS.PRIV ? EVENT_HALT : EVENT_DONE
endif

@correction
@op S_BARRIER
@reason There is no pseudocode.
@evidence prose
@witness SIMM16=0 => EVENT=2
@replaces none
EVENT = EVENT_BARRIER

@correction
@op S_CODE_END
@reason There is no pseudocode.
@evidence prose
@witness SIMM16=0 => EVENT=8
@replaces none
EVENT = EVENT_ILLEGAL_INSTRUCTION

@correction
@op S_SENDMSG*
@reason There is no pseudocode. A message goes to hardware outside the shader core.
@evidence prose
@witness S_SENDMSG SIMM16=1 => EVENT=7
@replaces none
needs_host()

@correction
@isa rdna
@op S_SENDMSG
@reason There is no pseudocode. Message 3 hands back the VGPRs of a wave that is about to end, which changes no
@reason result. The others go to hardware outside the shader core.
@evidence prose
@witness SIMM16=3 => EVENT=0
@witness SIMM16=1 => EVENT=7
@replaces none
if SIMM16[7 : 0] != 3U then
    needs_host()
endif

@correction
@isa rdna
@op S_SENDMSG_RTN_*
@reason There is no pseudocode. Message 0x83 reads the real-time clock. The others go to hardware outside the shader
@reason core.
@evidence prose
@witness S_SENDMSG_RTN_B32 S0=0x83 CLOCK=0x100000002 => D0=2 EVENT=0
@witness S_SENDMSG_RTN_B64 S0=0x83 CLOCK=0x100000002 => D0=0x100000002 EVENT=0
@witness S_SENDMSG_RTN_B32 S0=0x80 D0=5 => D0=5 EVENT=7
@replaces none
if S0.u32[7 : 0] == 0x83U then
    return_message(CLOCK)
else
    needs_host()
endif

@define
@op S_SENDMSG_RTN_B32
return_message = lambda(value) (D0.u32 = value[31 : 0])

@define
@op S_SENDMSG_RTN_B64
return_message = lambda(value) (D0.u64 = value)

@correction
@op S_TRAP
@reason The text enters the handler even when there is none. The chapter on traps says that the wave then goes on.
@reason Either way, whoever runs the wave is told.
@evidence prose
@witness SIMM16=2 PC=0x100 TBA=0x8000 => PC=0x104 STATUS=0 EVENT=5
@witness SIMM16=2 PC=0x100 TBA=0x8000 STATUS=0x40 => PC=0x8000 STATUS=0x60 EVENT=5
@replaces 4164d63a57 8b1884b0d2 db9d99aea8
EVENT = EVENT_TRAP;
if WAVE_STATUS.TRAP_EN then
    TTMP[0] = PC[31 : 0];
    TTMP[1] = trap_id_bits(SIMM16) | PC[47 : 32];
    WAVE_STATUS.PRIV = 1
endif;
PC = WAVE_STATUS.TRAP_EN ? TBA : PC + 4ULL

@correction
@op S_ROUND_MODE
@reason There is no pseudocode.
@evidence prose
@witness SIMM16=0x1e MODE=0xf1 => MODE=0xfe
@replaces none
MODE[3 : 0] = SIMM16[3 : 0]

@correction
@op S_DENORM_MODE
@reason There is no pseudocode.
@evidence prose
@witness SIMM16=0x13 MODE=0xc1 => MODE=0x31
@replaces none
MODE[7 : 4] = SIMM16[3 : 0]

@correction
@op V_CLREXCP
@reason There is no pseudocode. The state that it clears is inside the ALU: the flags in TRAPSTS are kept until a
@reason program writes them.
@evidence assumed
@witness TRAPSTS=1 => TRAPSTS=1
@replaces none
nop()
