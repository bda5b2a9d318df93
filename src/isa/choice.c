#include "isa/choice.h"

#include <string.h>

#include "isa/library.h"
#include "isa/opcodes.h"

const char *qc_choose_isa(qc_arena *arena, const qc_targets *targets, const char *name,
                          qc_diagnostics *diagnostics) {
    const qc_target *target = qc_target_named(targets, name);
    if (!target || qc_library_find(arena, name))
        return name;
    if (!qc_target_require_isa(target, NULL, diagnostics))
        return NULL;
    if (qc_library_find(arena, target->isa))
        return target->isa;
    qc_strings modelled = qc_tabled_isas(arena);
    if (!qc_contains(&modelled, target->isa)) {
        qc_error(diagnostics, "%s needs the ISA %s, which is not imported and has no core model",
                 target->name, target->isa);
        return NULL;
    }
    const char *model = qc_format(arena, "core-%s", target->isa);
    qc_warning_at(diagnostics, (qc_place){0}, QC_WARNING_CORE_MODEL,
                  "no manual is imported for %s, so it is taken from qcode's own model, %s", target->name,
                  model);
    return model;
}

const char *qc_choose_isa_in(qc_arena *arena, const char *corpus_folder, const char *name,
                             qc_diagnostics *diagnostics) {
    if (strchr(name, '/') || qc_starts_with(name, "core-") || qc_library_find(arena, name))
        return name;
    qc_targets targets = qc_targets_load(arena, corpus_folder);
    return qc_choose_isa(arena, &targets, name, diagnostics);
}
