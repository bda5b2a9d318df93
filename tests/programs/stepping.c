/* What a built library's `step` promises beyond the results of instructions. It is linked with rdna4's and
 * cdna4's, and with that of an ISA without encodings. The words are from LLVM's assembler. */
#include <assert.h>

#include "cdna4.h"
#include "model.h"
#include "rdna4.h"

enum { START = 0x1000 };

static qc_wave wave;
static qc_step_cache cache;
static uint32_t words[4];

/* Runs one instruction from the start of the words. */
static qc_status step(const qc_library *library, unsigned lanes, uint64_t size) {
    const qc_window code = {START, size, (uint8_t *)words, 0};
    wave.pc = START;
    return library->step(&wave, lanes, &code, &cache);
}

static void a_cache_follows_the_code(void) {
    qc_wave_start(&wave, 64);
    words[0] = 0x7e0002ff; /* v_mov_b32 v0, LITERAL */
    for (words[1] = 1000; words[1] < 1003; words[1]++)
        assert(step(&rdna4_library, 64, 8) == QC_DONE && wave.vgpr[0][63] == words[1] &&
               wave.pc == START + 8);
    assert(step(&rdna4_library, 32, 8) == QC_DONE && step(&rdna4_library, 64, 8) == QC_DONE);
    assert(wave.vgpr[0][63] == 1003 && wave.clock == 5);
    assert(step(&rdna4_library, 64, 4) == QC_FAULT_MEMORY && wave.fault.address == START + 4);
    words[0] = 0x7e00027c; /* v_mov_b32 v0, null on RDNA4, and v_mov_b32 v0, m0 on CDNA4 */
    wave.sgpr[QC_SGPR_M0] = 77;
    assert(step(&rdna4_library, 64, 4) == QC_DONE && wave.vgpr[0][0] == 0);
    assert(step(&cdna4_library, 64, 4) == QC_DONE && wave.vgpr[0][0] == 77);
    words[0] = 0x7e00027d; /* CDNA4 has no null */
    assert(step(&cdna4_library, 64, 4) == QC_ILLEGAL_INSTRUCTION);
}

static void only_a_complete_instruction_moves_pc(void) {
    qc_wave_start(&wave, 32);
    words[0] = 0xbf94ffff; /* s_barrier_wait -1 */
    assert(step(&rdna4_library, 32, 4) == QC_BARRIER_WAIT && wave.pc == START + 4 && wave.clock == 1);
    words[0] = 0xbfb00000; /* s_endpgm */
    assert(step(&rdna4_library, 32, 4) == QC_END_PROGRAM && wave.pc == START && wave.clock == 1);
    const qc_window code = {START, sizeof words, (uint8_t *)words, 0};
    assert(rdna4_library.step(&wave, 32, &code, NULL) == QC_END_PROGRAM);
    for (wave.pc = START - 4; wave.pc < START + 3; wave.pc += 3)
        assert(rdna4_library.step(&wave, 32, &code, NULL) == QC_FAULT_MEMORY &&
               wave.fault.address == wave.pc);
}

static void a_decoded_instruction_reads_the_wave_each_time(void) {
    qc_decoded decoded;
    qc_wave_start(&wave, 32);
    words[0] = 0x7e0002fd; /* v_mov_b32 v0, src_scc */
    assert(rdna4_library.decode(words, 4, 0, 32, &decoded) == QC_DECODED);
    assert(decoded.parts[0].opcode == qc_find_opcode(&rdna4_library, "VOP1", 1));
    for (wave.scc = 0; wave.scc < 2; wave.scc++)
        assert(rdna4_library.execute(&wave, &decoded) == QC_DONE && wave.vgpr[0][0] == wave.scc);
}

static void what_cannot_run_is_illegal(void) {
    qc_decoded decoded;
    words[1] = 0xbfa1fffd; /* s_cbranch_scc0 -3, which was not built */
    assert(rdna4_library.decode(words, 8, 4, 32, &decoded) == QC_DECODED && decoded.target == -4);
    assert(strcmp(decoded.parts[0].opcode->name, "S_CBRANCH_SCC0") == 0 && !decoded.parts[0].opcode->wave32);
    assert(rdna4_library.execute(&wave, &decoded) == QC_ILLEGAL_INSTRUCTION);
    words[0] = 0x7e0002fa; /* v_mov_b32 with the DPP control 0x100, a shift by 0 */
    words[1] = 0xff010000;
    assert(step(&rdna4_library, 32, 8) == QC_ILLEGAL_INSTRUCTION);
    words[0] = 0x7e000280; /* v_mov_b32 v0, 0 */
    assert(step(&cdna4_library, 32, 4) == QC_ILLEGAL_INSTRUCTION && step(&cdna4_library, 64, 4) == QC_DONE);
    assert(!model_library.has_decoder && step(&model_library, 32, 4) == QC_ILLEGAL_INSTRUCTION);
}

static void the_helpers_agree_with_step(void) {
    qc_instruction instruction;
    qc_instruction_init(&instruction);
    const qc_opcode *dot = qc_find_name(&rdna4_library, "V_DOT2_F32_F16");
    assert(qc_decode_operand(&rdna4_library, &wave, 32, dot->s0, 242, 0, &instruction.s0));
    assert(instruction.s0.value == 0x3c003c00);
    qc_wave_start(&wave, 64);
    instruction.d0.file = QC_FILE_VGPR;
    instruction.d0.index = 250;
    wave.mode |= 1U << 27;
    wave.sgpr[QC_SGPR_M0] = 0x8009; /* the destination, by 9 */
    qc_index_vgprs(&wave, &instruction);
    assert(qc_find_name(&cdna4_library, "V_MOV_B32")->wave64(&wave, &instruction) == QC_FAULT_OPERAND);
}

int main(void) {
    a_cache_follows_the_code();
    only_a_complete_instruction_moves_pc();
    a_decoded_instruction_reads_the_wave_each_time();
    what_cannot_run_is_illegal();
    the_helpers_agree_with_step();
    return 0;
}
