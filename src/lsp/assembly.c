/* Hover, definitions and completion in assembly. Its ISA is that of its .amdgcn_target, or the user's choice,
 * or else the newest that has the instruction. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "eval/json.h"
#include "lsp/services.h"
#include "report/explain.h"
#include "report/reference.h"

enum { LONGEST_DETAIL = 100, KEYWORD_ITEM = 14 };

/* Whether the user chose an ISA that is the GPU's. */
static bool is_chosen_for(const qc_request *request, const qc_target *target) {
    const qc_lazy_isa *chosen = request->workspace->chosen;
    return chosen && chosen->isa && qc_isa_has_target(chosen->isa, target);
}

/* The member that the document or the user names, or NULL. */
static qc_lazy_isa *named_member(const qc_request *request) {
    qc_workspace *workspace = request->workspace;
    const char *gpu = qc_assembly_target(request->arena, request->document->text);
    const qc_target *target = gpu ? qc_target_named(&workspace->isas->targets, gpu) : NULL;
    if (target && target->isa && !is_chosen_for(request, target))
        return qc_isa_set_member(workspace->isas, target->name, &(qc_diagnostics){.arena = request->arena});
    return workspace->chosen;
}

/* The document's GPU, if it has one and no manual at hand is for it. Another family's would mislead. */
static const char *foreign_gpu(const qc_request *request) {
    qc_isa_set *isas = request->workspace->isas;
    const char *gpu = qc_assembly_target(request->arena, request->document->text);
    qc_lazy_isa *named = named_member(request);
    if (!gpu || !named)
        return gpu;
    const qc_target *target = qc_target_named(&isas->targets, gpu);
    const qc_isa *isa = qc_member_isa(isas, named, &(qc_diagnostics){.arena = request->arena});
    return target && isa && !qc_isa_has_target(isa, target) ? gpu : NULL;
}

typedef struct {
    const qc_operation_text *operation;
    qc_lazy_isa *member;
    const qc_subject *subject;
} instruction;

/* The operation that the cursor is in, or NULL. */
static const qc_operation_text *operation_at(const qc_request *request) {
    qc_assembly_reader reader = {.arena = request->arena};
    qc_assembly_line line = {0};
    for (size_t i = 0; i <= request->spot.line; i++)
        line = qc_read_assembly_line(&reader, request->document->lines.items[i]);
    for (size_t i = 0; i < line.operations.count; i++)
        if (request->spot.byte >= line.operations.items[i].start &&
            request->spot.byte <= line.operations.items[i].end)
            return qc_copy(request->arena, &line.operations.items[i], sizeof(qc_operation_text));
    return NULL;
}

static instruction instruction_at(const qc_request *request) {
    qc_isa_set *isas = request->workspace->isas;
    qc_diagnostics ignored = {.arena = request->arena};
    qc_lazy_isa *named = named_member(request);
    instruction found = {.operation = operation_at(request)};
    if (foreign_gpu(request))
        return found;
    for (size_t i = 0; found.operation && !found.subject && i < (named ? 1 : isas->members.count); i++) {
        found.member = named ? named : isas->members.items[i];
        const qc_isa *isa = qc_member_isa(isas, found.member, &ignored);
        found.subject = isa ? qc_mnemonic_subject(request->arena, isa, found.operation->mnemonic) : NULL;
    }
    return found;
}

static void write_instruction(const qc_request *request, instruction at, qc_page *page) {
    qc_arena *arena = request->arena;
    qc_isa_set *isas = request->workspace->isas;
    qc_reference *reference = qc_reference_of(arena, isas, at.member, at.subject);
    qc_relations relations = qc_relations_of(isas, at.member, &(qc_diagnostics){.arena = arena});
    qc_add_counterparts(arena, reference, &relations);
    page->markup->block(page, qc_explain(arena, qc_explainer_new(arena, at.subject), at.operation), false);
    qc_write_reference(reference, page);
}

json_t *qc_assembly_hover(const qc_request *request) {
    instruction at = instruction_at(request);
    if (!at.operation)
        return NULL;
    const char *gpu = at.subject ? NULL : foreign_gpu(request);
    if (!at.subject && !gpu)
        return NULL;
    qc_text text = {.arena = request->arena};
    qc_page page = {.markup = request->workspace->hover_markup, .out = &text};
    if (gpu)
        page.markup->block(&page, qc_format(request->arena, "qcode has no manual for %s", gpu), false);
    else
        write_instruction(request, at, &page);
    qc_spot start = {request->spot.line, at.operation->start};
    return qc_hover_json(&page,
                         qc_range_json(request->document, start,
                                       (qc_spot){start.line, start.byte + strlen(at.operation->mnemonic)}));
}

json_t *qc_assembly_definition(const qc_request *request) {
    const qc_subject *subject = instruction_at(request).subject;
    const qc_source *text = !subject                       ? NULL
                            : subject->entry->blocks.count ? &subject->entry->blocks.items[0].source
                            : subject->correction          ? &subject->correction->source
                                                           : NULL;
    return text ? qc_location_json(request, text->path, text->first_line) : NULL;
}

json_t *qc_assembly_completion(const qc_request *request) {
    qc_isa_set *isas = request->workspace->isas;
    const char *line = request->document->lines.items[request->spot.line];
    const qc_operation_text *operation = operation_at(request);
    size_t start = operation ? operation->start : request->spot.byte, length = request->spot.byte - start;
    json_t *items = json_array();
    if (operation ? length > strlen(operation->mnemonic) : strspn(line, " \t") < start)
        return items;
    qc_lazy_isa *named = named_member(request);
    qc_map offered = {.arena = request->arena};
    for (size_t i = 0; i < (named ? 1 : isas->members.count); i++) {
        const qc_manual *manual = qc_member_manual(isas, named ? named : isas->members.items[i],
                                                   &(qc_diagnostics){.arena = request->arena});
        for (size_t j = 0; manual && j < manual->entries.count; j++) {
            const qc_entry *entry = &manual->entries.items[j];
            if (strncasecmp(entry->name, line + start, length) != 0 || qc_map_get(&offered, entry->name))
                continue;
            qc_map_put(&offered, entry->name, entry);
            bool shouts = length && isupper((unsigned char)line[start]);
            json_array_append_new(
                items,
                json_pack(
                    "{ss si so}", "label", shouts ? entry->name : qc_lower_case(request->arena, entry->name),
                    "kind", KEYWORD_ITEM, "detail",
                    qc_json_text(qc_first_sentence(request->arena, entry->description, LONGEST_DETAIL))));
        }
    }
    return items;
}
