/* The options of qcode validate, whose work is in full/validate.c. */
#include "cli/commands.h"
#include "cli/proving.h"

static const qc_option options[] = {
    {"isa", 0, "GPU", "the GPU, or an ISA for its first GPU (default: the IR's \"target-cpu\")"},
    {"code", 0, "FILE", "take the machine code from this assembly or object, and do not run llc"},
    {"function", 0, "NAME", "validate only this function"},
    {"wave", 0, "32|64", "the wave size of functions that state none"},
    {"llc", 0, "PROGRAM", "the llc to run (default: that of the LLVM that qcode was built with)"},
    {"timeout", 0, "SECONDS", "for each function (default 20; 0 is no limit)"},
    QC_JOBS_OPTION,
    QC_CORPUS_OPTION,
    {0},
};

const qc_command qc_validate_command = {
    .name = "validate",
    .usage = "FILE.ll --isa GPU [--code FILE] [--function NAME] [-- LLC-OPTION...]",
    .summary = "Prove that llc compiles LLVM IR rightly, or find an input on which it does not",
    .example = "qcode validate average.ll --isa core-rdna4 -- -global-isel",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options = options,
    .helper = QC_FULL_PROGRAM,
};
