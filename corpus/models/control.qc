// Branches, waits, barriers, messages and the wave's own registers.

// ---- Branches ----

@define
@source the manuals' chapters on program flow
NEXT_PC = PC + 4LL;
// SIMM16 counts words from the next instruction.
BRANCH_TARGET = PC + 64'I(SIMM16.i16 * 4) + 4LL

@family S_BRANCH
@says Jumps by a signed number of words, counted from the next instruction.
PC = BRANCH_TARGET

@words condition taken when
SCC0             ; !SCC   ; SCC is clear
SCC1             ; SCC    ; SCC is set
VCCZ             ; VCCZ   ; VCC is 0
VCCNZ            ; !VCCZ  ; VCC is not 0
EXECZ            ; EXECZ  ; no lane is enabled
EXECNZ           ; !EXECZ ; some lane is enabled
CDBGSYS          ; WAVE_STATUS.COND_DBG_SYS  ; the system's debug flag is set
CDBGUSER         ; WAVE_STATUS.COND_DBG_USER ; the user's debug flag is set
CDBGSYS_OR_USER  ; WAVE_STATUS.COND_DBG_SYS || WAVE_STATUS.COND_DBG_USER ; either debug flag is set
CDBGSYS_AND_USER ; WAVE_STATUS.COND_DBG_SYS && WAVE_STATUS.COND_DBG_USER ; both debug flags are set

@family S_CBRANCH_{condition}
@says Jumps as S_BRANCH does, if ${when}.
PC = ${taken} ? BRANCH_TARGET : NEXT_PC

@family S_CALL_B64
@says Saves the return address, and jumps as S_BRANCH does.
D0.i64 = NEXT_PC;
PC = BRANCH_TARGET

@family S_GETPC_B64
@says Gives the address of the next instruction.
D0.i64 = NEXT_PC

@family S_SETPC_B64
@says Jumps to an address.
PC = S0.i64

@family S_SWAPPC_B64
@says Saves the return address, and jumps to an address.
D0.i64 = NEXT_PC;
PC = S0.i64

@family S_RFE{,_RESTORE}_B64
@says Returns from the trap handler to an address, and gives up its privilege.
PC = S0.i64;
WAVE_STATUS.PRIV = 0

// MODE's CSP counts the entries of a stack in the first SGPRs. Each holds an address above a lane mask.
@words fork target where
G ; 64'I(S1.u64)  ; the address S1
I ; BRANCH_TARGET ; S_BRANCH's target

@family S_CBRANCH_{fork}_FORK
@says Sends the lanes in S0 to ${where}, and the others on. The smaller group goes first, and the other is stacked.
jumping = EXEC.u64 & S0.u64;
staying = EXEC.u64 & ~S0.u64;
jumps = staying == 0ULL;
if jumping != 0ULL && staying != 0ULL then
    jumps = count_ones(jumping) <= count_ones(staying);
    SGPR[4U * WAVE_MODE.CSP].b128 = jumps ? { NEXT_PC, staying } : { ${target}, jumping };
    WAVE_MODE.CSP += 1U;
    EXEC.u64 = jumps ? jumping : staying
endif;
PC = jumps ? ${target} : NEXT_PC

@family S_CBRANCH_JOIN
@says Resumes the lanes that a fork has stacked, unless the stack is back at the depth S0.
next = NEXT_PC;
if S0.u32 != WAVE_MODE.CSP then
    WAVE_MODE.CSP -= 1U;
    stacked = SGPR[4U * WAVE_MODE.CSP].b128;
    EXEC.u64 = stacked[63 : 0];
    next = stacked[127 : 64]
endif;
PC = next

// A subvector loop runs its body for each half of a wave64 that has a lane. The register keeps the other half of EXEC.
@family S_SUBVECTOR_LOOP_BEGIN
@says Starts a subvector loop with the first half of the wave that has a lane, or jumps past it if none has.
PC = EXEC.u64 == 0ULL ? BRANCH_TARGET : NEXT_PC;
if EXEC_LO != 0U then
    D0.b32 = EXEC_HI;
    EXEC_HI = 0U
elsif EXEC_HI != 0U then
    D0.b32 = 0U
endif

@family S_SUBVECTOR_LOOP_END
@says Jumps back for the high half of a subvector loop if that is still to run, and otherwise restores EXEC.
other_half = D0.b32;
again = EXEC_HI == 0U && other_half != 0U;
if again then
    D0.b32 = EXEC_LO;
    EXEC.b64 = { other_half, 0U }
elsif EXEC_HI != 0U then
    EXEC_LO = other_half
endif;
PC = again ? BRANCH_TARGET : NEXT_PC

// ---- Ending, halting and trapping ----

@family S_ENDPGM{,_SAVED,_ORDERED_PS_DONE}
@says Ends the wave.

@family S_SETKILL
@says Ends the wave if bit 0 of the constant is set.

@family S_SETHALT
@says Halts the wave if bit 0 of the constant is set, and otherwise lets it go on.

@family S_TRAP
@says Enters the trap handler if there is one, with the constant as the trap's number.

@family S_CODE_END
@says Pads the end of a program. It is illegal to run.

@family V_ILLEGAL
@says Is illegal to run, so that a jump into zeros is caught.
@evidence inferred: from LLVM, since the manuals leave it out
EVENT = EVENT_ILLEGAL_INSTRUCTION

@family S_SENDMSG{,HALT}
@says Sends a message to the hardware outside the shader core.

@family S_SENDMSG_RTN_{B32,B64}
@says Asks the hardware outside the shader core for a value, such as the real-time clock.

// ---- Waits, timing and hints ----

@family S_NOP
@says Lets a few cycles pass.
nop()

@family S_VERSION
@says Tells tools which version of the ISA the code is for.
nop()

@words hint does
V_NOP                                        ; Does nothing, in the vector unit
S_SLEEP,S_SLEEP_VAR                          ; Sleeps for a while
S_WAKEUP                                     ; Wakes the sleeping waves of the workgroup
S_CLAUSE                                     ; Keeps the next few instructions together
S_DELAY_ALU                                  ; Says which earlier results the next ALU instructions need
S_WAIT_ALU,S_WAITCNT_DEPCTR                  ; Waits for earlier ALU instructions, around a hazard
S_WAIT_IDLE                                  ; Waits for all that the wave has started
S_WAIT_EVENT                                 ; Waits for an event, such as its turn to export
S_WAITCNT                                    ; Waits until few enough memory accesses, exports and messages are outstanding
S_INST_PREFETCH,S_SET_INST_PREFETCH_DISTANCE ; Sets how far ahead instructions are fetched
S_ICACHE_INV                                 ; Invalidates the instruction cache
S_INCPERFLEVEL                               ; Counts up a performance counter
S_DECPERFLEVEL                               ; Counts down a performance counter
S_TTRACEDATA,S_TTRACEDATA_IMM                ; Gives the thread tracer a marker
V_PIPEFLUSH                                  ; Flushes the vector unit's pipeline
V_CLREXCP                                    ; Clears the exception state inside the vector unit

@family {hint}
@says ${does}.

@words counter counted
VMCNT,LOADCNT  ; vector memory loads
VSCNT,STORECNT ; vector memory stores
SAMPLECNT      ; image samples
BVHCNT         ; ray intersections
EXPCNT         ; exports
DSCNT          ; LDS accesses
KMCNT          ; scalar loads and messages
LGKMCNT        ; LDS accesses, scalar loads and messages
LOADCNT_DSCNT  ; vector memory loads and LDS accesses
STORECNT_DSCNT ; vector memory stores and LDS accesses

@family S_WAIT{,CNT}_{counter}
@says Waits until few enough ${counted} are outstanding.

@family S_SETPRIO
@says Sets the wave's priority.

// ---- Barriers ----

@family S_BARRIER
@says Waits until every wave of the workgroup has reached a barrier.

@define
@op S_BARRIER_SIGNAL* S_GET_BARRIER_STATE
@source the manual's prose on barriers
// M0 can name only barriers from 0 up. The workgroup's is -1, and the trap handler's -2.
BARRIER_NUMBER = IsM0(S0_NUMBER) ? 32'I(M0[4 : 0]) : S0.i32;
may_signal = lambda(number) (number != 0 && (number != -2 || WAVE_STATUS.PRIV))

@family S_BARRIER_SIGNAL
@says Signals that the wave has reached a barrier, and goes on.
if is_group_barrier(BARRIER_NUMBER) then
    EVENT = EVENT_BARRIER_SIGNAL
endif

@family S_BARRIER_SIGNAL_ISFIRST
@says Signals that the wave has reached a barrier, and sets SCC if it is the first to do so.
SCC = may_signal(BARRIER_NUMBER) && BARRIER_STATE[BARRIER_NUMBER].signalCnt == 0U;
if is_group_barrier(BARRIER_NUMBER) then
    EVENT = EVENT_BARRIER_SIGNAL
endif

@family S_BARRIER_WAIT
@says Waits until every wave of the workgroup has signalled its barrier.
@assumes the wave is in a work-group, and only the work-group's barrier exists
if SIMM16.i16 == -1 then
    wait_for_others()
endif

@family S_GET_BARRIER_STATE
@says Tells whether a barrier exists, how many waves belong to it, and how many have signalled.
fields = (1U << BARRIER_VALID_BIT) | (127U << BARRIER_MEMBERS_BIT) | (127U << BARRIER_SIGNALS_BIT);
D0.u32 = group_barrier(BARRIER_NUMBER) & fields

// LLVM has these, but the manual has no named barriers.
@words named-barrier does
INIT  ; Sets up
JOIN  ; Joins
LEAVE ; Leaves

@family S_BARRIER_{named-barrier}
@says ${does} a named barrier.
@evidence inferred: from LLVM, since the manual leaves it out
needs_host()

// ---- Hardware registers and modes ----

@family S_GETREG_B32
@says Reads a bit field of a hardware register. The constant has the register, the lowest bit and the width less 1.
whole = HW_REGISTERS[SIMM16[5 : 0]];
D0.u32 = (whole >> SIMM16[10 : 6]) & low_ones(0U, SIMM16[15 : 11] + 1U)

@words written-value value what
B32       ; S0     ; S0
IMM32_B32 ; SIMM32 ; a literal

@family S_SETREG_{written-value}
@says Writes ${what} to a bit field of a hardware register, which the constant names as for S_GETREG_B32.
set_register_field(SIMM16, ${value}.u32)

@family S_ROUND_MODE
@says Sets MODE's rounding fields.

@family S_DENORM_MODE
@says Sets MODE's denormal fields.

@family S_ALLOC_VGPR
@says Asks for a number of VGPRs, and sets SCC if the wave gets them.
SCC = ReallocVgprs(32'I(S0[8 : 0])) >= 0

@family S_SETVSKIP
@says Has vector instructions skipped if bit S1 of S0 is set, and otherwise run.
VSKIP = S0.b32[S1.u32 & 31U]

@family S_SET_GPR_IDX_ON
@says Turns VGPR indexing on, with the index in S0 and a bit for each operand that takes it in S1.
M0[15 : 12] = S1.u32[3 : 0];
M0[7 : 0] = S0.u32[7 : 0];
WAVE_MODE.GPR_IDX_EN = 1

@family S_SET_GPR_IDX_OFF
@says Turns VGPR indexing off.
WAVE_MODE.GPR_IDX_EN = 0

@family S_SET_GPR_IDX_IDX
@says Sets the index for VGPR indexing.
M0[7 : 0] = S0.u32[7 : 0]

@family S_SET_GPR_IDX_MODE
@says Sets which operands take VGPR indexing.
M0[15 : 12] = SIMM16[3 : 0]
