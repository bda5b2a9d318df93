/* A library's table and header. Text from the ISA file goes only into LLVM's string constants, never into
 * source. */
#include "codegen/library/plan.h"

#include <string.h>

#include "base/embedded.h"
#include "codegen/handler.h"

char *qc_handler_symbol(qc_arena *arena, const qc_plan *plan, const char *digest) {
    return qc_format(arena, "%s_%s", plan->options.name, digest);
}

static qc_llvm add_constant(qc_unit *unit, const char *symbol, qc_llvm contents) {
    qc_llvm global = LLVMAddGlobal(unit->module, LLVMTypeOf(contents), symbol);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, *symbol ? LLVMExternalLinkage : LLVMPrivateLinkage);
    return global;
}

static qc_llvm add_string(qc_unit *unit, const char *text) {
    return add_constant(unit, "", LLVMConstStringInContext2(unit->context, text, strlen(text), false));
}

static qc_llvm handler_or_null(qc_unit *unit, const qc_plan *plan, const char *digest) {
    return *digest
               ? qc_unit_function(unit, qc_handler_symbol(unit->arena, plan, digest), qc_handler_type(unit))
               : LLVMConstNull(unit->pointer);
}

/* A qc_opcode: its four pointers, then the rest as bytes. */
static qc_llvm table_row(qc_unit *unit, const qc_plan *plan, const qc_planned *planned) {
    const qc_survey *survey = &planned->survey;
    size_t start = offsetof(qc_opcode, opcode);
    qc_llvm members[] = {
        add_string(unit, planned->entry->name),
        add_string(unit, planned->entry->format),
        handler_or_null(unit, plan, survey->digests[0]),
        handler_or_null(unit, plan, survey->digests[1]),
        LLVMConstStringInContext2(unit->context, (const char *)&survey->opcode + start,
                                  sizeof(qc_opcode) - start, true),
    };
    return LLVMConstStructInContext(unit->context, members, QC_COUNT(members), false);
}

void qc_add_table(qc_unit *unit, const qc_plan *plan) {
    const qc_isa *isa = plan->options.isa;
    size_t count = plan->entries.count;
    qc_llvm *rows = QC_NEW_ARRAY(unit->arena, qc_llvm, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = table_row(unit, plan, &plan->entries.items[i]);
    qc_llvm members[] = {add_string(unit, isa->name),
                         add_constant(unit, "", LLVMConstArray2(LLVMTypeOf(rows[0]), rows, count)),
                         qc_i32(unit, count), qc_i32(unit, isa->features.m0_code)};
    add_constant(unit, qc_format(unit->arena, "%s_library", plan->options.name),
                 LLVMConstStructInContext(unit->context, members, QC_COUNT(members), false));
}

char *qc_library_header(const qc_plan *plan) {
    static const char include[] = "\n#include \"qcode/wave.h\"\n";
    const char *name = plan->options.name, *library = qc_embedded_text("include/qcode/library.h");
    const char *cut = strstr(library, include);
    return qc_format(
        plan->arena,
        "/* The handlers of lib%s for %s CPUs, written by qcode %s. The table is %s_library, at the\n"
        " * end. The headers of several libraries can be included together. */\n\n%s\n%.*s%s\n"
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\nextern const qc_library %s_library;\n"
        "#ifdef __cplusplus\n}\n#endif\n",
        name, plan->options.cpu, QC_VERSION, name, qc_embedded_text("include/qcode/wave.h"),
        (int)(cut - library), library, cut + strlen(include), name);
}
