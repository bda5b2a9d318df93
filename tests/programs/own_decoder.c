/* An emulator that decodes RDNA4's ALU formats itself, through only those parts of a built library that
 * release 0.1.0 documented. It must keep compiling and working as it is.
 *
 * It runs raw machine code on one wave of 32 lanes, with each lane's number in v0, and prints v0 at the end.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include "rdna4.h"

enum { LANES = 32, MOST_WORDS = 1 << 16, MOST_STEPS = 100000000, VGPR = 256, LITERAL = 255 };

typedef struct {
    const qc_wave *wave;
    const uint32_t *words;
    unsigned length; /* in words, without a literal */
    bool has_literal, bad_operand;
    const qc_opcode *opcode;
    qc_instruction instruction;
} decoder;

static uint32_t bits(uint32_t word, unsigned high, unsigned low) {
    return word >> low & ((2U << (high - low)) - 1);
}

static qc_operand operand(decoder *d, qc_operand_type type, uint32_t code) {
    qc_operand result = {0};
    if (type.words) {
        d->has_literal |= code == LITERAL;
        d->bad_operand |=
            !qc_decode_operand(&rdna4_library, d->wave, LANES, type, code, d->words[d->length], &result);
    }
    return result;
}

/* Finds the opcode and its usual operands. Formats that lack one give any code, since it is then unused. */
static bool start(decoder *d, const qc_opcode *opcode, uint32_t d0, uint32_t s0, uint32_t s1, uint32_t s2) {
    d->opcode = opcode;
    if (!opcode || !opcode->wave32)
        return false;
    d->instruction.d0 = operand(d, opcode->d0, opcode->d0.use & QC_USE_SCALAR ? d0 : VGPR + d0);
    d->instruction.s0 = operand(d, opcode->s0, s0);
    d->instruction.s1 = operand(d, opcode->s1, s1);
    d->instruction.s2 = operand(d, opcode->s2, s2);
    return !d->bad_operand;
}

static const qc_opcode *find(const char *format, uint32_t opcode) {
    return qc_find_opcode(&rdna4_library, format, opcode);
}

/* VOP3 also has the opcodes of the short formats, with modifiers. */
static bool decode_vop3(decoder *d, uint32_t first, uint32_t second) {
    uint32_t number = bits(first, 25, 16);
    const qc_opcode *opcode = number < 256   ? find("VOPC", number)
                              : number < 384 ? find("VOP2", number - 256)
                              : number < 512 ? find("VOP1", number - 384)
                                             : find("VOP3", number);
    d->length = 2;
    if (!start(d, opcode ? opcode : find("VOP3SD", number), bits(first, 7, 0), bits(second, 8, 0),
               bits(second, 17, 9), bits(second, 26, 18)))
        return false;
    d->instruction.neg = (uint8_t)bits(second, 31, 29);
    d->instruction.omod = (uint8_t)bits(second, 28, 27);
    d->instruction.clamp = (uint8_t)bits(first, 15, 15);
    if (d->opcode->vcc.words && !d->opcode->s2.words)
        d->instruction.vcc = operand(d, d->opcode->vcc, bits(second, 26, 18));
    d->instruction.vcc_out = operand(d, d->opcode->vcc_out, bits(first, 14, 8));
    if (!d->opcode->vcc_out.words) {
        d->instruction.abs = (uint8_t)bits(first, 10, 8);
        d->instruction.opsel = (uint8_t)bits(first, 14, 11);
    }
    return !d->bad_operand;
}

static bool decode(decoder *d) {
    uint32_t word = d->words[0], sdst = bits(word, 22, 16), ssrc0 = bits(word, 7, 0),
             ssrc1 = bits(word, 15, 8);
    uint32_t vdst = bits(word, 24, 17), src0 = bits(word, 8, 0), vsrc1 = VGPR + bits(word, 16, 9);
    qc_instruction_init(&d->instruction);
    d->instruction.simm16 = (uint16_t)word;
    if (word >> 23 == 0x17f)
        return start(d, find("SOPP", bits(word, 22, 16)), 0, 0, 0, 0);
    if (word >> 23 == 0x17e)
        return start(d, find("SOPC", bits(word, 22, 16)), 0, ssrc0, ssrc1, 0);
    if (word >> 23 == 0x17d)
        return start(d, find("SOP1", bits(word, 15, 8)), sdst, ssrc0, 0, 0);
    if (word >> 28 == 0xb)
        return start(d, find("SOPK", bits(word, 27, 23)), sdst, sdst, 0, 0);
    if (word >> 30 == 2)
        return start(d, find("SOP2", bits(word, 29, 23)), sdst, ssrc0, ssrc1, 0);
    if (word >> 25 == 0x3e)
        return start(d, find("VOPC", bits(word, 24, 17)), QC_SGPR_VCC, src0, vsrc1, 0);
    if (word >> 25 == 0x3f)
        return start(d, find("VOP1", bits(word, 15, 9)), vdst, src0, 0, 0);
    if (word >> 31 == 0)
        return start(d, find("VOP2", bits(word, 30, 25)), vdst, src0, vsrc1, 0);
    return word >> 26 == 0x35 && decode_vop3(d, word, d->words[1]);
}

/* `code` has two spare words after its end. */
static qc_status run(qc_wave *wave, const uint32_t *code, size_t count) {
    for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
        if (wave->pc / 4 >= count)
            return QC_FAULT_MEMORY;
        decoder d = {.wave = wave, .words = code + wave->pc / 4, .length = 1};
        if (!decode(&d))
            return QC_ILLEGAL_INSTRUCTION;
        qc_status status = d.opcode->wave32(wave, &d.instruction);
        if (status != QC_DONE)
            return status;
        if (!d.opcode->sets_pc)
            wave->pc += 4 * (d.length + d.has_literal);
    }
    return QC_HALT;
}

int main(int count, char **arguments) {
    static uint32_t code[MOST_WORDS + 2];
    static _Alignas(64) qc_wave wave;
    if (count != 2) {
        fputs("usage: emulator CODE\n", stderr);
        return 2;
    }
    FILE *file = fopen(arguments[1], "rb");
    if (!file) {
        perror(arguments[1]);
        return 2;
    }
    size_t words = fread(code, 4, MOST_WORDS, file);
    fclose(file);
    qc_wave_start(&wave, LANES);
    for (unsigned lane = 0; lane < LANES; lane++)
        wave.vgpr[0][lane] = lane;
    qc_status status = run(&wave, code, words);
    if (status != QC_END_PROGRAM) {
        fprintf(stderr, "%s: stopped at byte %" PRIu64 " with status %d\n", arguments[1], wave.pc, status);
        return 1;
    }
    for (unsigned lane = 0; lane < LANES; lane++)
        printf("0x%08" PRIx32 "\n", wave.vgpr[0][lane]);
    return 0;
}
