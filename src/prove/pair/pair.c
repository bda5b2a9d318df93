/* Reads the texts and the options into a claim, and has a worker judge it. */
#include "prove/pair/pair.h"

#include <inttypes.h>
#include <strings.h>

#include "asm/text.h"
#include "base/number.h"
#include "base/pool.h"
#include "prove/assumptions.h"
#include "prove/compare.h"
#include "prove/decide/fold.h"
#include "prove/pair/assume.h"
#include "prove/pair/judge.h"

/* How long a worker may overrun its time before it is killed. */
enum { GRACE_MILLISECONDS = 1000 };

typedef struct {
    qc_claim claim;
    const qc_assembly_side *sides;
    qc_sequence_verdict verdict;
} proof;

static void assume(proof *self, const char *text) {
    qc_add_assumption(self->claim.arena, &self->verdict.verdict, text);
}

/* ---- The code ---- */

bool qc_choose_gpu(qc_assembly_side sides[2], unsigned side, qc_diagnostics *diagnostics) {
    qc_assembly_side *own = &sides[side];
    if (!own->gpu)
        own->gpu = qc_assembly_target(diagnostics->arena, own->text);
    if (!own->gpu)
        own->gpu = sides[0].gpu;
    return own->gpu ||
           qc_error_in(diagnostics, own->path, 0, "it has no .amdgcn_target: name its GPU with --isa");
}

static bool read_listings(proof *self, unsigned lanes, qc_diagnostics *diagnostics) {
    qc_claim *claim = &self->claim;
    for (unsigned side = 0; side < 2; side++) {
        const qc_assembly_side *given = &self->sides[side];
        unsigned stated = qc_stated_lanes(claim->arena, given->text);
        if (stated && stated != lanes) {
            qc_error_in(diagnostics, given->path, 0, "it is for waves of %u lanes, and the proof is for %u",
                        stated, lanes);
            return false;
        }
        if (!qc_isa_require_wave(given->isa, lanes, diagnostics) ||
            !qc_read_listing(claim->arena, given, lanes, claim->options->forks,
                             side ? &claim->listings[0] : NULL, &claim->listings[side], diagnostics))
            return false;
    }
    for (unsigned side = 0; side < 2; side++)
        if (self->sides[side].function)
            assume(self, qc_format(claim->arena, "%s starts at %s", self->sides[side].path,
                                   self->sides[side].function));
    claim->terms = qc_terms_new(claim->arena, lanes);
    assume(self, qc_format(claim->arena, "waves have %u lanes", lanes));
    return true;
}

/* Code that names VCC or EXEC says by that which wave it is for. Where neither size fits, the errors are
 * those of the narrower. */
static bool read_code(proof *self, qc_diagnostics *diagnostics) {
    unsigned lanes = self->claim.options->lanes;
    for (unsigned side = 0; side < 2 && !lanes; side++)
        lanes = qc_isa_has_wave(self->sides[side].isa, 32)
                    ? qc_stated_lanes(self->claim.arena, self->sides[side].text)
                    : 64;
    if (lanes)
        return read_listings(self, lanes, diagnostics);
    qc_diagnostics ignored = {.arena = self->claim.arena};
    return read_listings(self, 32, &ignored) || read_listings(self, 64, &ignored) ||
           read_listings(self, 32, diagnostics);
}

/* ---- The state at the start ---- */

static void fix(qc_claim *claim, unsigned cell, uint32_t value) {
    qc_sequence_set(claim->start, cell, qc_constant(claim->terms, 32, value));
    claim->is_fixed[cell] = true;
}

static bool set_mode(proof *self, qc_diagnostics *diagnostics) {
    qc_claim *claim = &self->claim;
    const char *given = claim->options->mode;
    if (given && strcasecmp(given, "any") == 0) {
        uint32_t clear = 0;
        for (unsigned side = 0; side < 2; side++)
            clear |=
                self->sides[side].isa->features.mode_vskip | self->sides[side].isa->features.mode_gpr_index;
        qc_term mode = qc_sequence_value(claim->start, QC_CELL_MODE);
        qc_sequence_set(claim->start, QC_CELL_MODE, qc_binary_with(claim->terms, QC_AND, mode, ~clear));
        assume(self, clear ? "both sides start with the same MODE, in which VSKIP and GPR_IDX_EN are clear"
                           : "both sides start with the same MODE");
        return true;
    }
    uint64_t mode = QC_DEFAULT_MODE;
    if (given && !qc_read_whole_number(given, 0, UINT32_MAX, &mode))
        return qc_error(diagnostics, "the mode is a number of 32 bits or 'any', not '%s'", given);
    fix(claim, QC_CELL_MODE, (uint32_t)mode);
    assume(self, qc_format(claim->arena, "MODE is 0x%" PRIx64, mode));
    return true;
}

static void set_sizes(proof *self) {
    uint32_t first = self->sides[0].isa->features.most_lds, second = self->sides[1].isa->features.most_lds;
    fix(&self->claim, qc_cell_at(QC_AT_LDS_SIZE, 0), first < second ? first : second);
    fix(&self->claim, qc_cell_at(QC_AT_SCRATCH_SIZE, 0), qc_locations[QC_AT_SCRATCH_SIZE].initial);
}

/* What they say of the registers goes into the start, so that branches and addresses are worked out from it.
 */
static bool read_assumptions(proof *self, qc_diagnostics *diagnostics) {
    qc_claim *claim = &self->claim;
    qc_terms *terms = claim->terms;
    claim->assumption = qc_constant(terms, 1, 1);
    for (size_t i = 0; i < claim->options->assumptions.count; i++) {
        const char *text = claim->options->assumptions.items[i];
        qc_term holds = qc_read_register_assumption(claim->start, self->sides[0].isa, text, diagnostics);
        if (!holds)
            return false;
        claim->assumption = qc_and(terms, claim->assumption, holds);
        assume(self, qc_format(claim->arena, "at the start%s: %s",
                               qc_is_varying(terms, holds) ? ", in every lane, active or not" : "", text));
    }
    qc_replacements folded = qc_fold(claim->arena, terms, claim->assumption);
    for (unsigned cell = 0; folded.count && cell < QC_CELL_COUNT; cell++)
        qc_sequence_set(claim->start, cell, qc_replace(terms, qc_sequence_value(claim->start, cell), folded));
    claim->assumption = qc_replace(terms, claim->assumption, folded);
    return true;
}

static bool read_outputs(proof *self, qc_diagnostics *diagnostics) {
    qc_claim *claim = &self->claim;
    const char *outputs = claim->options->outputs;
    if (!outputs)
        return true;
    assume(self, qc_format(claim->arena, "only these outputs count: %s", outputs));
    return qc_parse_register_list(claim->arena, outputs, claim->terms->lanes, &claim->asked, diagnostics);
}

/* ---- The verdict ---- */

static void judge_in_worker(void *context, size_t item, qc_text *out) {
    (void)item;
    proof *self = context;
    qc_judge_claim(&self->claim, &self->verdict);
    qc_packer packer = qc_packer_to(out);
    qc_pack_sequence_verdict(&packer, &self->verdict);
}

static qc_sequence_verdict *judge(qc_arena *arena, proof *self) {
    const qc_pair_options *options = self->claim.options;
    int64_t left = qc_milliseconds_left(self->claim.budget);
    const qc_pool pool = {
        .jobs = 1,
        .milliseconds = options->milliseconds ? (unsigned)(left > 0 ? left : 0) + GRACE_MILLISECONDS : 0,
        .memory = QC_WORKER_MEMORY,
        .work = judge_in_worker,
        .context = self};
    qc_text packed = {.arena = arena};
    if (options->forks) {
        const qc_pool_result *result = qc_pool_run(self->claim.arena, &pool, 1);
        self->verdict.verdict.reason =
            result->status == QC_POOL_TIMED_OUT ? "the time ran out" : result->reason;
        qc_packer unanswered = qc_packer_to(&packed);
        if (result->status == QC_POOL_DONE)
            qc_text_add_bytes(&packed, result->bytes, result->length);
        else
            qc_pack_sequence_verdict(&unanswered, &self->verdict);
    } else {
        judge_in_worker(self, 0, &packed);
    }
    qc_sequence_verdict *verdict = QC_NEW(arena, qc_sequence_verdict);
    qc_packer packer = qc_packer_from(arena, packed.bytes, packed.length);
    qc_pack_sequence_verdict(&packer, verdict);
    return verdict;
}

qc_sequence_verdict *qc_prove_sequences(qc_arena *arena, const qc_assembly_side sides[2],
                                        const qc_pair_options *options, qc_diagnostics *diagnostics) {
    qc_arena *scratch = qc_arena_new();
    proof *self = QC_NEW(scratch, proof);
    self->sides = sides;
    self->verdict = (qc_sequence_verdict){{sides[0].path, sides[1].path}, .verdict = {.kind = QC_UNKNOWN}};
    self->claim = (qc_claim){.arena = scratch,
                             .options = options,
                             .budget = qc_budget_of(options->milliseconds, options->interrupt)};
    qc_sequence_verdict *verdict = NULL;
    if (read_code(self, diagnostics)) {
        self->claim.start = qc_sequence_new(scratch, self->claim.terms);
        set_sizes(self);
        if (set_mode(self, diagnostics) && read_assumptions(self, diagnostics) &&
            read_outputs(self, diagnostics))
            verdict = judge(arena, self);
    }
    qc_arena_free(scratch);
    if (!verdict || !verdict->error)
        return verdict;
    qc_error(diagnostics, "%s", verdict->error);
    return NULL;
}
