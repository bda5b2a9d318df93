// What an instruction tells whoever runs it. The numbers are those of qc_status in include/qcode/wave.h.

@define
EVENT_DONE = 0U;
EVENT_END_PROGRAM = 1U;
EVENT_BARRIER = 2U;
EVENT_BARRIER_SIGNAL = 3U;
EVENT_BARRIER_WAIT = 4U;
EVENT_TRAP = 5U;
EVENT_HALT = 6U;
EVENT_NEEDS_HOST = 7U;
EVENT_ILLEGAL_INSTRUCTION = 8U;
EVENT_FAULT_MEMORY = 9U;
EVENT_FAULT_OPERAND = 10U;

// The whole of an instruction that acts outside the shader core.
needs_host = lambda() (
    on_host();
    EVENT = EVENT_NEEDS_HOST);

// Called where a `while` would loop: only other waves can end it.
wait_for_others = lambda() (EVENT = EVENT_BARRIER_WAIT)
