#include "ir/program.h"

#include <inttypes.h>

#include "ir/build.h"

const char *qc_space_name(qc_space space) {
    static const char *const names[QC_ALL_SPACES] = {"GLOBAL", "LDS",  "SCRATCH", "GDS",
                                                     "SGPR",   "VGPR", "HARDWARE"};
    return names[space];
}

unsigned qc_access_size(const qc_terms *terms, const qc_access *access) {
    return qc_width(terms, access->loaded ? access->loaded : access->value) / 8;
}

bool qc_access_is_varying(const qc_terms *terms, const qc_access *access) {
    return qc_is_varying(terms, access->guard) || qc_is_varying(terms, access->address) ||
           qc_is_varying(terms, access->loaded) || qc_is_varying(terms, access->value);
}

qc_term qc_loaded_where(qc_terms *terms, qc_term guard, qc_term found, bool varying) {
    qc_term happens = varying ? guard : qc_any_lane(terms, guard);
    return qc_select(terms, happens, found, qc_constant(terms, qc_width(terms, found), 0));
}

qc_term_list qc_program_terms(qc_arena *arena, const qc_program *program) {
    qc_term_list roots = {0};
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        QC_PUSH(arena, &roots, access->guard);
        QC_PUSH(arena, &roots, access->address);
        QC_PUSH(arena, &roots, access->loaded);
        QC_PUSH(arena, &roots, access->value);
    }
    for (size_t i = 0; i < program->writes.count; i++) {
        QC_PUSH(arena, &roots, program->writes.items[i].guard);
        QC_PUSH(arena, &roots, program->writes.items[i].value);
    }
    return qc_reachable(arena, program->terms, roots.items, roots.count);
}

static size_t size_of(qc_arena *arena, const qc_terms *terms, qc_term_list used, size_t *body_sizes) {
    size_t size = used.count;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        qc_term body = node->operation == QC_CALL ? (qc_term)node->value : QC_NO_TERM;
        if (body && !body_sizes[body])
            body_sizes[body] = size_of(arena, terms, qc_reachable(arena, terms, &body, 1), body_sizes);
        size += body_sizes[body];
    }
    return size;
}

size_t qc_program_size(const qc_program *program) {
    qc_arena *scratch = qc_arena_new();
    size_t *body_sizes = QC_NEW_ARRAY(scratch, size_t, program->terms->nodes.count);
    size_t size = size_of(scratch, program->terms, qc_program_terms(scratch, program), body_sizes);
    qc_arena_free(scratch);
    return size;
}

typedef struct {
    const qc_terms *terms;
    qc_text *out;
    unsigned *numbers; /* by handle; 0 until the term is listed */
    unsigned count;
} listing;

static void print_value(const qc_node *node, const listing *list) {
    if (node->operation == QC_INPUT)
        qc_text_format(list->out, " %s.%u", qc_locations[qc_input_location(node)].name, qc_input_word(node));
    else if (node->operation == QC_LOAD)
        qc_text_format(list->out, " %s", qc_space_name(qc_load_space(node)));
    else if (qc_has_flag(node->operation, QC_REFERS))
        qc_text_format(list->out, " t%u", list->numbers[node->value]);
    else if (node->operation == QC_CONSTANT || node->operation == QC_OPAQUE)
        qc_text_format(list->out, " 0x%" PRIx64, node->value);
    else if (node->operation == QC_EXTRACT || node->operation == QC_PARAMETER)
        qc_text_format(list->out, " %" PRIu64, node->value);
}

/* Lists a term after its operands, and returns its number. The stack is explicit since graphs are deep. */
static unsigned list_term(listing *list, qc_arena *scratch, qc_term root) {
    qc_term_list stack = {0};
    if (root != QC_NO_TERM && !list->numbers[root])
        QC_PUSH(scratch, &stack, root);
    while (stack.count) {
        qc_term term = stack.items[stack.count - 1], missing = QC_NO_TERM;
        const qc_node *node = qc_node_of(list->terms, term);
        for (unsigned i = QC_MOST_OPERANDS; i-- > 0;)
            if (node->operands[i] && !list->numbers[node->operands[i]])
                missing = node->operands[i];
        if (qc_has_flag(node->operation, QC_REFERS) && !list->numbers[node->value])
            missing = (qc_term)node->value;
        if (missing) {
            QC_PUSH(scratch, &stack, missing);
            continue;
        }
        stack.count--;
        list->numbers[term] = ++list->count;
        qc_text_format(list->out, "t%u = %s%u %s", list->count, node->varying ? "v" : "u", node->width,
                       qc_operations[node->operation].name);
        print_value(node, list);
        for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++)
            qc_text_format(list->out, " t%u", list->numbers[node->operands[i]]);
        qc_text_add_char(list->out, '\n');
    }
    return list->numbers[root];
}

void qc_program_print(const qc_program *program, qc_text *out) {
    qc_arena *scratch = qc_arena_new();
    listing list = {program->terms, out, QC_NEW_ARRAY(scratch, unsigned, program->terms->nodes.count), 0};
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        unsigned guard = list_term(&list, scratch, access->guard);
        unsigned address = list_term(&list, scratch, access->address);
        unsigned loaded = list_term(&list, scratch, access->loaded);
        unsigned value = list_term(&list, scratch, access->value);
        qc_text_format(out, "if t%u: %s[t%u]", guard, qc_space_name(access->space), address);
        if (loaded)
            qc_text_format(out, " gives t%u", loaded);
        if (value)
            qc_text_format(out, " takes t%u", value);
        qc_text_add_char(out, '\n');
    }
    for (size_t i = 0; i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        unsigned guard = list_term(&list, scratch, write->guard);
        unsigned value = list_term(&list, scratch, write->value);
        qc_text_format(out, "if t%u: %s %s.%u = t%u\n", guard, write->varying ? "varying" : "uniform",
                       qc_locations[write->location].name, write->word, value);
    }
    qc_arena_free(scratch);
}

void qc_program_rewrite(qc_arena *arena, qc_program *program, qc_term *extra, size_t extras,
                        qc_replacer *replace, void *context) {
    QC_LIST(qc_term *) places = {0};
    program->accesses.capacity = program->accesses.count;
    program->writes.capacity = program->writes.count;
    program->accesses.items =
        qc_copy(arena, program->accesses.items, program->accesses.count * sizeof(qc_access));
    program->writes.items = qc_copy(arena, program->writes.items, program->writes.count * sizeof(qc_write));
    for (size_t i = 0; i < program->accesses.count; i++) {
        qc_access *access = &program->accesses.items[i];
        qc_term *parts[] = {&access->guard, &access->address, &access->loaded, &access->value};
        for (size_t j = 0; j < QC_COUNT(parts); j++)
            QC_PUSH(arena, &places, parts[j]);
    }
    for (size_t i = 0; i < program->writes.count; i++) {
        QC_PUSH(arena, &places, &program->writes.items[i].guard);
        QC_PUSH(arena, &places, &program->writes.items[i].value);
    }
    for (size_t i = 0; i < extras; i++)
        QC_PUSH(arena, &places, &extra[i]);
    qc_term *roots = QC_NEW_ARRAY(arena, qc_term, places.count);
    for (size_t i = 0; i < places.count; i++)
        roots[i] = *places.items[i];
    qc_rebuild(program->terms, program->terms, roots, places.count, replace, context);
    for (size_t i = 0; i < places.count; i++)
        *places.items[i] = roots[i];
}
