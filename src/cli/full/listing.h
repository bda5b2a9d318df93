/* Machine code as decode and annotate list it: its labels, and LLVM's text for each instruction. */
#ifndef QC_CLI_FULL_LISTING_H
#define QC_CLI_FULL_LISTING_H

#include "asm/decode.h"
#include "cli/cli.h"
#include "emu/loader/units.h"
#include "report/isa_set.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
    qc_extent part;          /* what to list */
    const qc_target *target; /* or NULL, if LLVM knows no GPU of the ISA */
    unsigned lanes;          /* 0 if the file does not say */
    size_t unit;             /* from 1, in a file with several translation units; otherwise 0 */
    bool is_code_object;
    qc_map labels;                /* symbols, by their offsets */
    QC_LIST(qc_extent) functions; /* those whose sizes a code object states */
} qc_listed_code;
typedef QC_LIST(qc_listed_code) qc_listed_codes;

/* The code of each translation unit, or with --kernel of that kernel alone. Empty on failure. */
qc_listed_codes qc_read_listed_codes(qc_cli *cli, const qc_unit_request *request);

typedef struct {
    size_t offset;
    qc_decode_status status;
    qc_decoded decoded;
    const char *text, *label; /* or NULL */
} qc_listed_instruction;

/* `scratch` lasts at least for the call. */
typedef void qc_listing_visitor(qc_arena *scratch, const qc_listed_code *code,
                                const qc_listed_instruction *instruction, void *context);

/* Visits each instruction, and skips a linker's padding. --wave overrides the code's wave size. */
bool qc_list_code(qc_cli *cli, const qc_isa *isa, const qc_listed_codes *codes, qc_listing_visitor *visit,
                  void *context);

/* A qc_disassembler: see cli/commands.h. */
const char *qc_disassemble_file(qc_cli *cli, qc_isa_set *isas, const char *path, qc_lazy_isa **member);

#endif
