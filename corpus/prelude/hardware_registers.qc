// The registers of S_GETREG and S_SETREG. Each ISA numbers them in its own way. Those that have no state of their
// own in include/qcode/wave.h are kept in the wave's `hardware`.

@define
@source the manuals' tables of hardware registers
plain_register = lambda(id) (32'U(load("HARDWARE", 32'U(id) * 4U, 32)));
// STATUS with the bits that only mirror other state.
live_status = lambda() (32'U({ STATUS[31 : 11], VCCZ, EXECZ, STATUS[8 : 0] }));
// The top 16 bits of the flat addresses that reach LDS, and scratch.
APERTURE_BASES = 0x00010002U;

HW_REGISTERS.read = lambda(id, width) (
    32'B(id == 1U ? MODE : id == 2U ? status_register() : id == TRAPSTS_ID ? TRAPSTS : other_register(id)));

HW_REGISTERS.write = lambda(id, value) (
    allowed = writable_bits(id, WAVE_STATUS.PRIV);
    if id == 1U then
        MODE = value
    elsif id == TRAPSTS_ID then
        TRAPSTS = value
    elsif allowed != 0U then
        if id == SCC_REGISTER_ID then
            SCC = value[SCC_BIT]
        endif;
        if id == 2U then
            STATUS = (STATUS & ~allowed) | (value & allowed)
        else
            store("HARDWARE", 32'U(id) * 4U, value.b32)
        endif
    endif);
HwRegWriteMask = writeableBitMask = lambda(id, privileged) (32'I(writable_bits(id, privileged)));

// Replaces the bit field of a register that `selector` names, as far as it may be written.
set_register_field = lambda(selector, value) (
    id = selector[5 : 0];
    field = (0xffffffffU >> (31U - selector[15 : 11])) << selector[10 : 6];
    changed = field & writable_bits(id, WAVE_STATUS.PRIV);
    HW_REGISTERS[id] = (HW_REGISTERS[id] & ~changed) | ((value << selector[10 : 6]) & changed))

@define
@isa gfx10 gfx11 cdna
@source the manuals' tables of hardware registers
TRAPSTS_ID = 3U;
SCC_REGISTER_ID = 2U;
SCC_BIT = 0;
HALTED = STATUS[13];
USER_PRIORITY = STATUS[4 : 3];
status_register = lambda() (32'U({ live_status()[31 : 1], SCC }));
trap_id_bits = lambda(id) (32'U(id[7 : 0]) << 16U)

@define
@isa gfx11
@source the manuals' tables of hardware registers
HAS_FATAL_HALT = 1'1U;
other_register = lambda(id) (id == 15U ? APERTURE_BASES : id == 29U ? 32'U(CLOCK[19 : 0]) : plain_register(id));
writable_bits = lambda(id, privileged) (
    for_handler = id == 2U ? 0x2a34211fU : id == 20U || id == 21U ? 0xffffffffU : 0U;
    id == 1U ? 0x08afffffU : id == 3U ? 0xffffffffU : privileged ? for_handler : 0U)

// A kernel sets FLAT_SCRATCH, registers 20 and 21, itself.
@define
@isa gfx10
@source the manual's tables of hardware registers and of MODE
HAS_FATAL_HALT = 1'1U;
other_register = lambda(id) (
    kept = id == 16U ? TBA[31 : 0] : id == 17U ? TBA[63 : 32] : plain_register(id);
    id == 15U ? APERTURE_BASES : id == 29U ? 32'U(CLOCK[19 : 0]) : kept);
writable_bits = lambda(id, privileged) (
    id == 1U ? 0x089fffffU : id == 3U || id == 20U || id == 21U ? 0xffffffffU : id == 25U ? 7U : 0U)

@define
@isa cdna
@source the manual's tables of hardware registers; LLVM for the aperture bases
HAS_FATAL_HALT = 1'0U;
other_register = lambda(id) (
    id == 15U ? APERTURE_BASES : id == 16U ? TBA[31 : 0] : id == 17U ? TBA[63 : 32] : plain_register(id));
writable_bits = lambda(id, privileged) (
    id == 1U ? 0xfc9ffbffU : id == 3U ? 0xffffffffU : privileged && id == 2U ? 0x1070201fU : 0U)

// RDNA4 moves SCC and HALT to STATE_PRIV, register 4, and the exception flags to EXCP_FLAG_USER, register 18.
@define
@isa gfx12
@source the manual's tables of hardware registers
TRAPSTS_ID = 18U;
SCC_REGISTER_ID = 4U;
SCC_BIT = 9;
HAS_FATAL_HALT = 1'1U;
HALTED = STATE_PRIV[4][14];
USER_PRIORITY = STATE_PRIV[4][13 : 12];
STATE_PRIV.read = lambda(id, width) (plain_register(id));
STATE_PRIV.write = lambda(id, value) (store("HARDWARE", 32'U(id) * 4U, value.b32));
status_register = lambda() (32'U({ STATUS[31 : 30], WAVE64, live_status()[28 : 0] }));
trap_id_bits = lambda(id) (32'U(id[3 : 0]) << 28U);
other_register = lambda(id) (
    kept = id == 29U ? CLOCK[31 : 0] : id == 30U ? CLOCK[63 : 32] : plain_register(id);
    id == 4U ? { kept[31 : 10], SCC, kept[8 : 0] } : kept);
writable_bits = lambda(id, privileged) (
    for_handler = id == 4U ? 0x47e07U : id == 17U ? 0xc0000fffU : id == 19U ? 0x3ffU : 0U;
    for_handler = id == 20U || id == 21U ? 0xffffffffU : for_handler;
    id == 1U ? 0x098000ffU : id == 18U ? 0xc000007fU : privileged ? for_handler : 0U)
