#include "isa/target.h"

#include <strings.h>

#include "base/embedded.h"
#include "base/number.h"

/* @gpu NAME MACHINE [FIRST-LLVM] */
static bool read_target(qc_arena *arena, const qc_section *section, const qc_directive *directive,
                        qc_targets *targets, qc_diagnostics *diagnostics) {
    const qc_strings *words = &directive->words;
    uint64_t machine = 0, first_llvm = 0;
    bool well_formed = words->count == 2 || words->count == 3;
    well_formed = well_formed && qc_read_whole_number(words->items[1], 1, 0xff, &machine);
    if (well_formed && words->count == 3)
        well_formed = qc_read_whole_number(words->items[2], 0, 999, &first_llvm);
    if (!well_formed)
        return qc_error_in(diagnostics, section->source.path, directive->line,
                           "expected '@gpu NAME MACHINE [FIRST-LLVM]', such as '@gpu gfx1100 0x41'");
    const char *isa = section->directives.items[0].value;
    QC_PUSH(arena, targets,
            (qc_target){qc_lower_case(arena, words->items[0]), *isa ? qc_lower_case(arena, isa) : NULL,
                        (unsigned)machine, (unsigned)first_llvm, section->from_user});
    return true;
}

bool qc_targets_read(qc_arena *arena, const qc_sections *sections, qc_targets *targets,
                     qc_diagnostics *diagnostics) {
    for (size_t i = sections->count; i-- > 0;) {
        const qc_section *section = sections->items[i];
        for (size_t j = 0; j < section->directives.count; j++) {
            const qc_directive *directive = &section->directives.items[j];
            if (qc_equal(directive->key, "gpu") &&
                !read_target(arena, section, directive, targets, diagnostics))
                return false;
        }
    }
    return true;
}

qc_targets qc_targets_load(qc_arena *arena, const char *corpus_folder) {
    qc_diagnostics ignored = {.arena = arena};
    qc_sections sections = {0};
    qc_targets targets = {0};
    if (corpus_folder && qc_corpus_load(arena, corpus_folder, &sections, &ignored) &&
        qc_targets_read(arena, &sections, &targets, &ignored))
        return targets;
    sections.count = targets.count = 0;
    qc_corpus_read(arena, "corpus/isas.qc", qc_embedded_text("isas.qc"), &sections, &ignored);
    qc_targets_read(arena, &sections, &targets, &ignored);
    return targets;
}

const qc_target *qc_target_named(const qc_targets *targets, const char *name) {
    for (size_t i = 0; i < targets->count; i++)
        if (strcasecmp(targets->items[i].name, name) == 0)
            return &targets->items[i];
    return NULL;
}

const qc_target *qc_target_of_machine(const qc_targets *targets, unsigned machine) {
    for (size_t i = 0; i < targets->count; i++)
        if (targets->items[i].machine == machine)
            return &targets->items[i];
    return NULL;
}

const qc_target *qc_target_of_isa(const qc_targets *targets, const char *isa) {
    for (size_t i = 0; i < targets->count; i++)
        if (targets->items[i].isa && strcasecmp(targets->items[i].isa, isa) == 0)
            return &targets->items[i];
    return NULL;
}

bool qc_target_require_isa(const qc_target *target, const char *path, qc_diagnostics *diagnostics) {
    return target->isa ||
           qc_error_in(
               diagnostics, path, 0,
               "the ISA of %s is not one that qcode knows, and no other gives its code the same meaning",
               target->name);
}

const char *qc_target_beyond_llvm(qc_arena *arena, const qc_target *target) {
    if (target->first_llvm <= LLVM_VERSION_MAJOR)
        return NULL;
    return qc_format(arena,
                     "assembly text for %s needs LLVM %u or later, and this qcode was built with LLVM %d",
                     target->name, target->first_llvm, LLVM_VERSION_MAJOR);
}
