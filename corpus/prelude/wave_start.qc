// The registers that a wave starts with, beside its user SGPRs and EXEC. The emulator reads `start_wave` as a table:
// docs/corpus.md gives the statements and the names that it may use.

@define
@source LLVM's AMDGPU usage guide, on the initial kernel execution state
start_wave = lambda() (
    start_item_ids();
    start_group_ids();
    start_scratch_offset();
    start_debug_ttmps();
    start_mode();
    start_ieee_mode();
    start_status());
start_scratch_offset = lambda() (;);
start_item_ids = lambda() (
    V0[9 : 0] = ITEM_X;
    if RSRC2[12 : 11] then
        V0[19 : 10] = ITEM_Y
    endif;
    if RSRC2[12] then
        V0[29 : 20] = ITEM_Z
    endif);
start_group_ids = lambda() (
    if RSRC2[7] then
        SYSTEM[0] = GROUP_X
    endif;
    if RSRC2[8] then
        SYSTEM[1] = GROUP_Y
    endif;
    if RSRC2[9] then
        SYSTEM[2] = GROUP_Z
    endif;
    if RSRC2[10] then
        SYSTEM[3][5 : 0] = WAVE_COUNT;
        SYSTEM[3][24 : 20] = WAVE_NUMBER;
        SYSTEM[3][31] = IS_FIRST_WAVE
    endif);
start_mode = lambda() (
    MODE[7 : 0] = RSRC1[19 : 12];
    MODE[23] = RSRC1[26]);
start_debug_ttmps = start_ieee_mode = start_status = lambda() (;)

@define
@isa unpacked-ids
@source LLVM's AMDGPU usage guide, on the initial kernel execution state
start_item_ids = lambda() (
    V0 = ITEM_X;
    if RSRC2[12 : 11] then
        V1 = ITEM_Y
    endif;
    if RSRC2[12] then
        V2 = ITEM_Z
    endif)

// The private segment buffer: swizzled words, with the lane's number as the index. Its base is no address that a host
// can have. Each wave has scratch of its own there, so the last system SGPR, the wave's offset from that base, is 0.
@define
@isa scratch-resource
@source LLVM's AMDGPU usage guide, on the initial kernel execution state
start_scratch_offset = lambda() (
    if RSRC2[0] then
        SYSTEM[4] = 0
    endif)

@define
@isa gfx10
@source the manual's table of the buffer resource
WAVE32_SCRATCH_RESOURCE = 128'0x21c14facffffffff8000ffff00000000;
WAVE64_SCRATCH_RESOURCE = 128'0x21e14facffffffff8000ffff00000000

@define
@isa gfx90a
@source the manual's table of the buffer resource
WAVE64_SCRATCH_RESOURCE = 128'0x00e24facffffffff8000ffff00000000

@define
@isa ids-in-ttmps
@source LLVM's AMDGPU usage guide; the RDNA4 manual, on wave state initialisation
start_group_ids = lambda() (
    TTMP[9] = GROUP_X;
    // A kernel that does not ask for z takes all of TTMP7 as y.
    if RSRC2[9 : 8] then
        TTMP[7][15 : 0] = GROUP_Y;
        TTMP[8][30] = 1
    endif;
    if RSRC2[9] then
        TTMP[7][31 : 16] = GROUP_Z
    endif;
    TTMP[8][29 : 25] = WAVE_NUMBER;
    if RSRC2[10] then
        SYSTEM[0][5 : 0] = WAVE_COUNT
    endif)

@define
@isa debug-ttmps
@source the manuals' chapters on wave state initialisation
start_debug_ttmps = lambda() (
    TTMP[6] = PACKET[31 : 0];
    TTMP[7] = PACKET[63 : 32];
    TTMP[8] = GROUP_X;
    TTMP[9] = GROUP_Y;
    TTMP[10] = GROUP_Z;
    TTMP[11] = WAVE_NUMBER)

@define
@isa ieee-mode
@source LLVM's AMDGPU usage guide, on COMPUTE_PGM_RSRC1
start_ieee_mode = lambda() (
    MODE[8] = RSRC1[21];
    MODE[9] = RSRC1[23])

@define
@isa dynamic-vgprs
@source the RDNA4 manual, on dynamic VGPRs
start_status = lambda() (STATUS[30] = RSRC2[6])
