/* The two kinds of x86-64 CPU that qcode tells apart, those with AVX2 and those with AVX-512, and their
 * operations on masks and lanes. */
#include "codegen/x86/x86.h"

#include "qcode/wave.h"

/* Picks the words of one host vector from a source. */
typedef qc_llvm picker(qc_unit *unit, qc_llvm source, qc_llvm picks);

static qc_llvm pick_by_vectors(qc_unit *unit, picker *pick, qc_llvm source, qc_llvm index) {
    qc_llvm parts[QC_MAX_LANES / 8];
    unsigned step = unit->cpu->lanes, count = qc_lanes_of(index) / step;
    for (unsigned i = 0; i < count; i++)
        parts[i] = pick(unit, source, qc_slice(unit, index, step * i, step));
    return qc_join(unit, parts, count);
}

/* ---- AVX2 ---- */

static bool avx2_masks_run(unsigned count, unsigned size) {
    return count == 1 && size >= 4;
}

/* Packing works in each half of a vector, so one permutation at the end puts the bytes in order. LLVM would
 * permute after every step. */
static qc_llvm signs_of_words(qc_unit *unit, qc_llvm words) {
    static const unsigned order[] = {0, 4, 1, 5, 2, 6, 3, 7};
    qc_llvm halves[2];
    for (unsigned i = 0; i < 2; i++) {
        qc_llvm pair[] = {qc_slice(unit, words, 16 * i, 8), qc_slice(unit, words, 16 * i + 8, 8)};
        halves[i] = qc_intrinsic(unit, "llvm.x86.avx2.packssdw", NULL, 0, pair, 2);
    }
    qc_llvm bytes = qc_intrinsic(unit, "llvm.x86.avx2.packsswb", NULL, 0, halves, 2);
    qc_llvm quads = LLVMBuildBitCast(unit->builder, bytes, qc_shaped(unit->i32, 8), "");
    bytes = LLVMBuildBitCast(unit->builder, qc_shuffle(unit, quads, NULL, order, 8), LLVMTypeOf(bytes), "");
    return qc_intrinsic(unit, "llvm.x86.avx2.pmovmskb", NULL, 0, &bytes, 1);
}

/* AVX2 takes the signs of 32 bytes at a time, and LLVM would take 64 bits one by one. */
static qc_llvm avx2_pack_bits(qc_unit *unit, qc_llvm bits) {
    if (qc_lanes_of(bits) < 32 || LLVMIsConstant(bits))
        return NULL;
    qc_llvm words = qc_cast(unit, LLVMSExt, bits, unit->i32);
    qc_llvm low = signs_of_words(unit, qc_slice(unit, words, 0, 32));
    if (qc_lanes_of(bits) == 32)
        return low;
    qc_llvm high = qc_fit(unit, signs_of_words(unit, qc_slice(unit, words, 32, 32)), unit->i64);
    return qc_apply(unit, LLVMOr, qc_apply_with(unit, LLVMShl, high, 32), qc_fit(unit, low, unit->i64));
}

/* AVX2 blends by the signs of 32-bit elements, and LLVM's own expansion would go through bytes. */
static qc_llvm avx2_unpack_bits(qc_unit *unit, qc_llvm mask, unsigned lanes) {
    unsigned group = lanes < 32 ? lanes : 32;
    qc_llvm shifts = qc_apply(unit, LLVMSub, qc_i32(unit, 31), qc_steps(unit->i32, group, 1));
    qc_llvm parts[2] = {0};
    for (unsigned i = 0; i < lanes / group; i++) {
        qc_llvm word = i ? qc_apply_with(unit, LLVMLShr, mask, 32) : mask;
        parts[i] = qc_apply(unit, LLVMShl, qc_fit(unit, word, unit->i32), shifts);
    }
    return qc_test_with(unit, LLVMIntSLT, qc_join(unit, parts, lanes / group), 0);
}

/* One instruction picks 8 words from 8. A few of those, with blends, are quicker than a gather. */
static qc_llvm pick_eight(qc_unit *unit, qc_llvm table, qc_llvm picks) {
    unsigned half = qc_lanes_of(table) / 2;
    if (half == 4)
        return qc_intrinsic(unit, "llvm.x86.avx2.permd", NULL, 0, (qc_llvm[]){table, picks}, 2);
    qc_llvm low = pick_eight(unit, qc_slice(unit, table, 0, half), picks);
    qc_llvm high = pick_eight(unit, qc_slice(unit, table, half, half), picks);
    qc_llvm in_sign = qc_apply_with(unit, LLVMShl, picks, (unsigned)__builtin_clz(half));
    return qc_choose(unit, qc_test_with(unit, LLVMIntSLT, in_sign, 0), high, low);
}

static qc_llvm avx2_look_up(qc_unit *unit, qc_llvm table, qc_llvm index) {
    return pick_by_vectors(unit, pick_eight, table, index);
}

static const qc_host_cpu avx2 = {
    .lanes = 8,
    .registers = 16,
    .blends_stores = true, /* its masked stores are slow on AMD's CPUs */
    .narrowest_gather = 4,
    .masks_run = avx2_masks_run,
    .pack_bits = avx2_pack_bits,
    .unpack_bits = avx2_unpack_bits,
    .look_up = avx2_look_up,
    .to_half = qc_x86_to_half,
    .environment = &qc_x86_environment,
};

/* ---- AVX-512 ---- */

static bool avx512_masks_run(unsigned count, unsigned size) {
    (void)size;
    return count != 3;
}

/* One instruction picks 16 words from 16, or from 32. */
static qc_llvm pick_sixteen(qc_unit *unit, qc_llvm source, qc_llvm picks) {
    if (qc_lanes_of(source) == 16)
        return qc_intrinsic(unit, "llvm.x86.avx512.permvar.si.512", NULL, 0, (qc_llvm[]){source, picks}, 2);
    qc_llvm halves[2] = {0};
    for (unsigned first = 0; first < qc_lanes_of(source); first += 32) {
        qc_llvm arguments[] = {qc_slice(unit, source, first, 16), picks,
                               qc_slice(unit, source, first + 16, 16)};
        halves[first / 32] = qc_intrinsic(unit, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0, arguments, 3);
    }
    if (!halves[1])
        return halves[0];
    qc_llvm is_low = qc_test_with(unit, LLVMIntEQ, qc_apply_with(unit, LLVMAnd, picks, 32), 0);
    return qc_choose(unit, is_low, halves[0], halves[1]);
}

static qc_llvm avx512_permute_words(qc_unit *unit, qc_llvm source, qc_llvm index) {
    return pick_by_vectors(unit, pick_sixteen, source, index);
}

static const qc_host_cpu avx512 = {
    .lanes = 16,
    .registers = 32,
    .narrowest_gather = 4,
    .narrowest_scatter = 4,
    .masks_run = avx512_masks_run,
    .permute_words = avx512_permute_words,
    .look_up = avx512_permute_words,
    .to_half = qc_x86_to_half,
    .environment = &qc_x86_environment,
    .quiet = &qc_avx512_quiet_floats,
};

/* ---- The family ---- */

static const qc_host_cpu *detect(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return NULL;
    bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq");
    return has_avx512 ? &avx512 : &avx2;
#else
    return NULL;
#endif
}

static const qc_named_cpu cpus[] = {
    {"x86-64-v3", &avx2},        {"x86-64-v4", &avx512},      {"haswell", &avx2},
    {"skylake", &avx2},          {"alderlake", &avx2},        {"skylake-avx512", &avx512},
    {"icelake-server", &avx512}, {"sapphirerapids", &avx512}, {"znver1", &avx2},
    {"znver2", &avx2},           {"znver3", &avx2},           {"znver4", &avx512},
    {"znver5", &avx512},
};

const qc_host_family qc_x86_family = {
    .triple = "x86_64-unknown-linux-gnu",
    .llvm_target = "x86-64",
    .features = "+fast-gather", /* without it, LLVM turns a gather into a branch for each lane */
    .requirement = "an x86-64-v3 CPU (AVX2 and FMA)",
    .detect = detect,
    .cpus = cpus,
    .cpu_count = QC_COUNT(cpus),
};
