/* Reads corpus/targets.txt, which is short enough to read at each question. */
#include "decode/target.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <strings.h>

#include "base/embedded.h"
#include "base/text.h"

qc_targets qc_all_targets(qc_arena *arena) {
    qc_targets targets = {0};
    qc_strings lines = qc_split(arena, qc_embedded_text("targets.txt"), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        qc_strings words = qc_split(arena, lines.items[i], " ");
        if (lines.items[i][0] != '#' && words.count == 4)
            QC_PUSH(arena, &targets,
                    (qc_target){words.items[0], words.items[1], (unsigned)strtoul(words.items[2], NULL, 16),
                                (unsigned)strtoul(words.items[3], NULL, 10)});
    }
    return targets;
}

static const qc_target *find(qc_arena *arena, qc_target wanted) {
    qc_targets targets = qc_all_targets(arena);
    for (size_t i = 0; i < targets.count; i++) {
        const qc_target *target = &targets.items[i];
        if (target->machine == wanted.machine || strcasecmp(target->name, wanted.name) == 0 ||
            strcasecmp(target->isa, wanted.isa) == 0)
            return qc_copy(arena, target, sizeof *target);
    }
    return NULL;
}

const qc_target *qc_target_named(qc_arena *arena, const char *name) {
    return find(arena, (qc_target){.name = name, .isa = ""});
}

const qc_target *qc_target_of_machine(qc_arena *arena, unsigned machine) {
    return find(arena, (qc_target){.name = "", .isa = "", .machine = machine});
}

const qc_target *qc_target_of_isa(qc_arena *arena, const char *isa) {
    return find(arena, (qc_target){.name = "", .isa = isa});
}

const char *qc_target_beyond_llvm(qc_arena *arena, const qc_target *target) {
    return target->first_llvm <= LLVM_VERSION_MAJOR
               ? NULL
               : qc_format(
                     arena,
                     "assembly text for %s needs LLVM %u or later, and this qcode was built with LLVM %d",
                     target->name, target->first_llvm, LLVM_VERSION_MAJOR);
}
