/* The question becomes a program for 64 lanes, which writes its ballot to two SGPRs. To try edges, it reads
 * each leaf from VGPRs. To try all values, it takes the leaves' bits from a counter, and has several copies,
 * so that one call does many waves' work. */
#include "prove/decide/native.h"

#include <sched.h>

#include "codegen/jit.h"
#include "prove/decide/edges.h"

enum {
    LANE_BITS = 6,
    MOST_COPY_BITS = 3,
    COPIED_SIZE = 400, /* copies are added up to so many operations */
    LARGEST = 20000,   /* operations that are worth compiling */
    BLOCK_BITS = 18,   /* a thread takes so many values at a time */
    MOST_THREADS = 64,
    EDGE_VALUES = 1500000, /* drawn in a whole search */
    RESULT_SGPR = 0,
    COUNTER_SGPR = 2,
};

struct qc_trials {
    qc_arena *arena;
    const qc_flat *flat;
    qc_kernel *handler;
    bool tries_all;
    unsigned copy_bits, block_bits;
    qc_edges edges;
    _Atomic uint64_t next; /* wave of edges, or block of values */
    uint64_t count;
    int64_t milliseconds; /* spent so far */
    _Atomic uint64_t hit; /* 1 more than a counter, of which some copy sets the question; or 0 */
};

static void free_jit(void *jit) {
    qc_jit_free(jit);
}

static qc_trials *compile(qc_trials *trials, qc_terms *terms, qc_term hits) {
    qc_program program = {.name = "question", .terms = terms};
    qc_term lanes = qc_unary(terms, QC_BALLOT, hits);
    for (unsigned word = 0; word < 2; word++)
        QC_PUSH(trials->arena, &program.writes,
                (qc_write){QC_AT_SGPR, RESULT_SGPR + word, false, qc_constant(terms, 1, 1),
                           qc_extract(terms, lanes, word * 32, 32)});
    if (qc_program_size(&program) > LARGEST)
        return NULL;
    qc_diagnostics ignored = {.arena = trials->arena};
    qc_jit *jit = qc_jit_new(&ignored);
    if (!jit)
        return NULL;
    qc_arena_on_free(trials->arena, free_jit, jit);
    const qc_program *programs[] = {&program};
    return qc_jit_compile(jit, (qc_host_target){0}, programs, 1, &trials->handler, &ignored) ? trials : NULL;
}

static qc_trials *new_trials(qc_arena *parent, const qc_flat *flat) {
    qc_arena *arena = qc_arena_new();
    qc_arena_adopt(parent, arena);
    qc_trials *trials = QC_NEW(arena, qc_trials);
    trials->arena = arena;
    trials->flat = qc_copy(arena, flat, sizeof *flat);
    return trials;
}

/* The lanes in which the question is set. */
static uint64_t run_wave(const qc_trials *trials, qc_wave *wave) {
    static const qc_instruction unused;
    if (trials->handler(wave, &unused) != QC_DONE)
        return UINT64_MAX; /* it has nothing that could fault, and a false hit does no harm */
    return (uint64_t)wave->sgpr[RESULT_SGPR + 1] << 32 | wave->sgpr[RESULT_SGPR];
}

/* ---- Edges ---- */

qc_trials *qc_trials_of_edges(qc_arena *arena, const qc_flat *flat) {
    if (2 * flat->leaves.count > QC_VGPR_COUNT || !flat->leaves.count)
        return NULL;
    qc_trials *trials = new_trials(arena, flat);
    qc_terms *terms = qc_terms_new(trials->arena, 64);
    qc_term *values = QC_NEW_ARRAY(trials->arena, qc_term, flat->leaves.count);
    for (unsigned i = 0; i < flat->leaves.count; i++) {
        qc_term low = qc_input(terms, QC_AT_VGPR, 2 * i, true);
        values[i] = qc_binary(terms, QC_CONCATENATE, qc_input(terms, QC_AT_VGPR, 2 * i + 1, true), low);
    }
    trials->edges = qc_edges_of(trials->arena, flat->terms, flat->used);
    trials->count = EDGE_VALUES / QC_MAX_LANES / flat->leaves.count;
    return compile(trials, terms, qc_flat_apply(flat, terms, values));
}

/* The leaves take turns to be drawn first, so that each can be derived from each other. */
static void fill_lane(qc_trials *trials, qc_wave *wave, unsigned lane, uint64_t *drawn) {
    size_t count = trials->flat->leaves.count;
    for (size_t i = 0; i < count; i++) {
        size_t leaf = (lane / 2 + (lane % 2 ? i : count - i)) % count;
        unsigned bits = trials->flat->leaves.items[leaf].bits;
        drawn[i] = bits ? qc_next_edge(&trials->edges, bits, drawn, i) : 0;
        wave->vgpr[2 * leaf][lane] = (uint32_t)drawn[i];
        wave->vgpr[2 * leaf + 1][lane] = (uint32_t)(drawn[i] >> 32);
    }
}

static bool try_edges(qc_trials *trials, qc_arena *scratch, qc_budget budget, uint64_t *values) {
    qc_wave *wave = qc_allocate_aligned(scratch, sizeof(qc_wave));
    while (trials->next < trials->count && !qc_is_spent(budget)) {
        trials->next++;
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
            fill_lane(trials, wave, lane, values);
        uint64_t lanes = run_wave(trials, wave);
        if (!lanes)
            continue;
        unsigned lane = (unsigned)__builtin_ctzll(lanes);
        for (size_t i = 0; i < trials->flat->leaves.count; i++)
            values[i] = (uint64_t)wave->vgpr[2 * i + 1][lane] << 32 | wave->vgpr[2 * i][lane];
        return true;
    }
    return false;
}

/* ---- Every value ---- */

/* The question for a 64-bit counter. */
static qc_term apply_to_counter(const qc_trials *trials, qc_terms *terms, qc_term counter) {
    const qc_flat *flat = trials->flat;
    qc_term *values = QC_NEW_ARRAY(trials->arena, qc_term, flat->leaves.count);
    unsigned taken = 0;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        unsigned bits = flat->leaves.items[i].bits;
        values[i] = bits ? qc_extract(terms, counter, taken, bits) : QC_NO_TERM;
        taken += bits;
    }
    return qc_flat_apply(flat, terms, values);
}

qc_trials *qc_trials_of_all(qc_arena *arena, const qc_flat *flat) {
    if (flat->bits > QC_MOST_EXHAUSTED_BITS)
        return NULL;
    qc_trials *trials = new_trials(arena, flat);
    trials->tries_all = true;
    while (flat->bits > 24 && trials->copy_bits < MOST_COPY_BITS &&
           flat->used.count << (trials->copy_bits + 1) <= COPIED_SIZE)
        trials->copy_bits++;
    trials->block_bits = flat->bits < BLOCK_BITS ? flat->bits : BLOCK_BITS;
    trials->count = (uint64_t)1 << (flat->bits - trials->block_bits);
    qc_terms *terms = qc_terms_new(trials->arena, 64);
    qc_term low = qc_binary(terms, QC_ADD, qc_input(terms, QC_AT_SGPR, COUNTER_SGPR, false), qc_lane(terms));
    qc_term high = qc_input(terms, QC_AT_SGPR, COUNTER_SGPR + 1, false), hits = qc_constant(terms, 1, 0);
    for (uint64_t copy = 0; copy >> trials->copy_bits == 0; copy++) {
        qc_term counter =
            qc_binary(terms, QC_CONCATENATE, high, qc_binary_with(terms, QC_ADD, low, copy << LANE_BITS));
        hits = qc_or(terms, hits, apply_to_counter(trials, terms, counter));
    }
    return compile(trials, terms, hits);
}

typedef struct {
    qc_trials *trials;
    qc_wave *wave;
    qc_budget budget;
    pthread_t thread;
} counter_thread;

/* An odd multiple of a block's number reorders the blocks, so that the first few are from all over. */
static void *try_blocks(void *context) {
    const counter_thread *self = context;
    qc_trials *trials = self->trials;
    while (!trials->hit && !qc_is_spent(self->budget)) {
        uint64_t number = trials->next++;
        if (number >= trials->count)
            break;
        uint64_t first = (number * 0x9e3779b97f4a7c15U % trials->count) << trials->block_bits;
        for (uint64_t i = 0; i >> trials->block_bits == 0; i += (uint64_t)QC_MAX_LANES << trials->copy_bits) {
            self->wave->sgpr[COUNTER_SGPR] = (uint32_t)(first + i);
            self->wave->sgpr[COUNTER_SGPR + 1] = (uint32_t)(first >> 32);
            uint64_t lanes = run_wave(trials, self->wave);
            if (lanes) {
                trials->hit = first + i + (unsigned)__builtin_ctzll(lanes) + 1;
                return NULL;
            }
        }
    }
    return NULL;
}

static void run_threads(qc_trials *trials, qc_arena *scratch, qc_budget budget) {
    enum { FEW_BLOCKS = 256 };
    cpu_set_t processors;
    size_t count = 1, started = 1;
    if (trials->count > FEW_BLOCKS && sched_getaffinity(0, sizeof processors, &processors) == 0)
        count = CPU_COUNT(&processors) < MOST_THREADS ? (size_t)CPU_COUNT(&processors) : MOST_THREADS;
    counter_thread threads[MOST_THREADS] = {0};
    for (size_t i = 0; i < count; i++)
        threads[i] = (counter_thread){
            .trials = trials, .wave = qc_allocate_aligned(scratch, sizeof(qc_wave)), .budget = budget};
    while (started < count &&
           pthread_create(&threads[started].thread, NULL, try_blocks, &threads[started]) == 0)
        started++;
    try_blocks(&threads[0]);
    for (size_t i = 1; i < started; i++)
        pthread_join(threads[i].thread, NULL);
}

static bool try_all(qc_trials *trials, qc_arena *scratch, qc_budget budget, uint64_t *values) {
    trials->hit = 0;
    run_threads(trials, scratch, budget);
    if (!trials->hit)
        return false;
    uint64_t counter = trials->hit - 1;
    qc_terms *terms = qc_terms_new(scratch, 64);
    for (unsigned copy = 1; copy >> trials->copy_bits == 0; copy++) {
        if (qc_is(terms, apply_to_counter(trials, terms, qc_constant(terms, 64, counter)), 1))
            break;
        counter += QC_MAX_LANES;
    }
    for (size_t i = 0; i < trials->flat->leaves.count; i++) {
        values[i] = counter & qc_mask(trials->flat->leaves.items[i].bits);
        counter >>= trials->flat->leaves.items[i].bits;
    }
    return true;
}

/* ---- Both ---- */

qc_trials_outcome qc_trials_run(qc_trials *trials, qc_budget budget, qc_replacements *guess) {
    qc_arena *scratch = qc_arena_new();
    uint64_t *values = QC_NEW_ARRAY(scratch, uint64_t, trials->flat->leaves.count);
    int64_t start = qc_milliseconds_now();
    bool has_hit = trials->tries_all ? try_all(trials, scratch, budget, values)
                                     : try_edges(trials, scratch, budget, values);
    trials->milliseconds += qc_milliseconds_now() - start;
    if (has_hit)
        *guess = qc_flat_guess(trials->arena, trials->flat, values);
    qc_arena_free(scratch);
    if (has_hit)
        return QC_TRIALS_HIT;
    return trials->next >= trials->count ? QC_TRIALS_ENDED : QC_TRIALS_PAUSED;
}

int64_t qc_trials_milliseconds_left(const qc_trials *trials) {
    uint64_t done = trials->next;
    if (!done)
        return INT32_MAX;
    return done < trials->count ? trials->milliseconds * (int64_t)(trials->count - done) / (int64_t)done : 0;
}
