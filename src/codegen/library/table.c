/* A library's table, its decoder's data and its header. Text from the ISA file goes only into LLVM's string
 * constants, never into source. */
#include "codegen/library/plan.h"

#include <assert.h>
#include <string.h>

#include "base/embedded.h"
#include "codegen/handler.h"

typedef struct {
    qc_unit *unit;
    const qc_plan *plan;
    qc_map strings;
    QC_LIST(qc_llvm) rows;
    QC_LIST(qc_shape) shapes; /* that differ */
    QC_LIST(qc_opcode_places) places;
} writer;

char *qc_handler_symbol(qc_arena *arena, const qc_plan *plan, const char *digest) {
    return qc_format(arena, "%s_%s", plan->options.name, digest);
}

/* ---- Constants ---- */

static qc_llvm add_constant(qc_unit *unit, const char *symbol, qc_llvm contents) {
    qc_llvm global = LLVMAddGlobal(unit->module, LLVMTypeOf(contents), symbol);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, *symbol ? LLVMExternalLinkage : LLVMPrivateLinkage);
    return global;
}

static qc_llvm add_struct(qc_unit *unit, const char *symbol, qc_llvm *members, size_t count) {
    return add_constant(unit, symbol,
                        LLVMConstStructInContext(unit->context, members, (unsigned)count, false));
}

/* A copy of an array that holds no pointers. */
static qc_llvm add_array(qc_unit *unit, const void *items, size_t count, size_t item_size) {
    if (count == 0)
        return LLVMConstNull(unit->pointer);
    qc_llvm global =
        add_constant(unit, "", LLVMConstStringInContext2(unit->context, items, count * item_size, true));
    LLVMSetAlignment(global, _Alignof(uint64_t));
    return global;
}

static qc_llvm add_string(writer *self, const char *text) {
    qc_llvm global = qc_map_get(&self->strings, text);
    if (!global) {
        global = add_constant(self->unit, "",
                              LLVMConstStringInContext2(self->unit->context, text, strlen(text), false));
        qc_map_put(&self->strings, text, global);
    }
    return global;
}

/* The address of a function of another unit or of the run time. Its type does not matter. */
static qc_llvm function_address(qc_unit *unit, const char *symbol) {
    return qc_unit_function(unit, symbol, qc_handler_type(unit));
}

/* ---- Opcodes ---- */

static qc_llvm handler_or_null(const writer *self, const char *digest) {
    if (!*digest)
        return LLVMConstNull(self->unit->pointer);
    return function_address(self->unit, qc_handler_symbol(self->unit->arena, self->plan, digest));
}

/* A qc_opcode: its four pointers, then the rest as bytes. */
static void add_row(writer *self, const qc_entry *entry, const qc_survey *survey) {
    LLVMContextRef context = self->unit->context;
    size_t start = offsetof(qc_opcode, opcode);
    qc_llvm members[5];
    members[0] = add_string(self, entry->name);
    members[1] = add_string(self, entry->format);
    members[2] = handler_or_null(self, survey->digests[0]);
    members[3] = handler_or_null(self, survey->digests[1]);
    members[4] = LLVMConstStringInContext2(context, (const char *)&survey->opcode + start,
                                           sizeof(qc_opcode) - start, true);
    QC_PUSH(self->unit->arena, &self->rows,
            LLVMConstStructInContext(context, members, QC_COUNT(members), false));
}

/* ---- The decoder ---- */

/* Neighbouring opcodes tend to share a shape, so the search starts at the newest. */
static uint32_t place_of_shape(writer *self, const qc_shape *shape) {
    for (size_t i = self->shapes.count; i-- > 0;)
        if (memcmp(&self->shapes.items[i], shape, sizeof *shape) == 0)
            return (uint32_t)i;
    QC_PUSH(self->unit->arena, &self->shapes, *shape);
    return (uint32_t)self->shapes.count - 1;
}

/* Gives each of the decoder's opcodes its shapes, and a row without handlers if it was not chosen. */
static void place_opcodes(writer *self) {
    const qc_plan *plan = self->plan;
    const qc_decoder *decoder = plan->decoder;
    for (size_t number = 0; number < decoder->opcodes.count; number++) {
        const qc_opcode_slot *slot = decoder->opcodes.items[number];
        qc_opcode_places places = {0};
        qc_survey survey = {.opcode = {.opcode = slot->entry->opcode}};
        for (unsigned size = 0; size < QC_WAVE_SIZES; size++) {
            if (!qc_builds_size(&plan->options, size))
                continue;
            qc_shape shape = qc_find_shape(decoder, slot, 32U << size);
            places.shapes[size] = place_of_shape(self, &shape);
            qc_set_operand_types(&survey.opcode, shape.operands);
        }
        const qc_planned *planned = qc_find_planned(plan, slot->entry);
        places.row = (uint32_t)(planned ? (size_t)(planned - plan->entries.items) : self->rows.count);
        if (!planned)
            add_row(self, slot->entry, &survey);
        QC_PUSH(self->unit->arena, &self->places, places);
    }
}

/* A qc_built_decoder. Without encoding tables it has only the source codes. */
static void add_decoder(const writer *self, qc_llvm rows) {
    static const qc_decoder empty = {0};
    qc_unit *unit = self->unit;
    const qc_plan *plan = self->plan;
    const qc_decoder *decoder = plan->decoder ? plan->decoder : &empty;
    const qc_decode_tables *tables = &decoder->tables;
    QC_LIST(qc_llvm) members = {0};
#define ADD_ARRAY(items, count) QC_PUSH(unit->arena, &members, add_array(unit, items, count, sizeof *(items)))
    ADD_ARRAY(plan->sources, QC_CODE_VGPR);
    ADD_ARRAY(tables->nodes, decoder->rules.nodes.count);
    ADD_ARRAY(tables->rules, decoder->rules.roots.count);
    ADD_ARRAY(tables->formats, tables->format_count);
    ADD_ARRAY(tables->opcodes, decoder->opcode_numbers.count);
    QC_PUSH(unit->arena, &members, qc_i32(unit, tables->format_count));
    QC_PUSH(unit->arena, &members, qc_i32(unit, tables->m0_code));
    ADD_ARRAY(self->places.items, self->places.count);
    QC_PUSH(unit->arena, &members, rows);
    ADD_ARRAY(self->shapes.items, self->shapes.count);
    for (unsigned size = 0; size < QC_WAVE_SIZES; size++)
        QC_PUSH(unit->arena, &members, qc_i32(unit, qc_builds_size(&plan->options, size)));
    add_struct(unit, QC_DECODER_SYMBOL, members.items, members.count);
}

void qc_add_table(qc_unit *unit, const qc_plan *plan) {
    writer self = {.unit = unit, .plan = plan, .strings = {.arena = unit->arena}};
    for (size_t i = 0; i < plan->entries.count; i++)
        add_row(&self, plan->entries.items[i].entry, &plan->entries.items[i].survey);
    if (plan->decoder)
        place_opcodes(&self);
    assert(self.rows.count > 0);
    qc_llvm rows = add_constant(
        unit, "", LLVMConstArray2(LLVMTypeOf(self.rows.items[0]), self.rows.items, self.rows.count));
    add_decoder(&self, rows);
    qc_llvm members[] = {
        add_string(&self, plan->options.isa->name), rows,
        qc_i32(unit, plan->entries.count),          qc_i32(unit, plan->options.isa->features.m0_code),
        qc_i32(unit, plan->decoder != NULL),        function_address(unit, "qc_built_step"),
        function_address(unit, "qc_built_decode"),  function_address(unit, "qc_built_execute"),
        function_address(unit, "qc_built_operand")};
    add_struct(unit, qc_format(unit->arena, "%s_library", plan->options.name), members, QC_COUNT(members));
}

/* ---- The header ---- */

char *qc_library_header(const qc_plan *plan) {
    static const char include[] = "\n#include \"qcode/wave.h\"\n";
    const char *name = plan->options.name, *library = qc_embedded_text("include/qcode/library.h");
    const char *cut = strstr(library, include);
    return qc_format(plan->arena,
                     "/* lib%s for %s CPUs, written by qcode %s.%s\n"
                     " * The table is %s_library, at the end. The headers of several libraries can be "
                     "included together. */\n\n%s\n%.*s%s\n"
                     "#ifdef __cplusplus\nextern \"C\" {\n#endif\nextern const qc_library %s_library;\n"
                     "#ifdef __cplusplus\n}\n#endif\n",
                     name, plan->options.cpu, QC_VERSION, plan->decoder ? "" : " It has no decoder.", name,
                     qc_embedded_text("include/qcode/wave.h"), (int)(cut - library), library,
                     cut + strlen(include), name);
}
