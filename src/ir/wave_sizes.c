/* Both programs are copied into one table of 32 lanes, where equal terms have equal handles. */
#include "ir/wave_sizes.h"

static bool reads(const qc_terms *terms, qc_term_list used, qc_location location, unsigned word,
                  bool varying) {
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        if (node->operation == QC_INPUT && qc_input_location(node) == location &&
            qc_input_word(node) == word && node->varying == varying)
            return true;
    }
    return false;
}

/* False if the wave64 program reads anything else that the other does not. */
static bool find_high_reads(qc_arena *arena, const qc_program *wave64, const qc_program *wave32,
                            qc_high_words *high) {
    const qc_term_list wide = qc_program_terms(arena, wave64), narrow = qc_program_terms(arena, wave32);
    for (size_t i = 0; i < wide.count; i++) {
        const qc_node *node = qc_node_of(wave64->terms, wide.items[i]);
        if (node->operation != QC_INPUT)
            continue;
        qc_location location = qc_input_location(node);
        if (reads(wave32->terms, narrow, location, qc_input_word(node), node->varying))
            continue;
        if (node->varying || qc_input_word(node) != 1 || !reads(wave32->terms, narrow, location, 0, false))
            return false;
        high->read[location] = true;
    }
    return true;
}

static qc_term narrow_node(qc_terms *to, qc_term original, const qc_node *node, void *context) {
    const qc_high_words *high = context;
    (void)original;
    if (node->operation == QC_LANE_BIT)
        return qc_unary(to, QC_LANE_BIT, qc_extract(to, node->operands[0], 0, 32));
    if (node->operation == QC_BALLOT)
        return qc_resize(to, qc_unary(to, QC_BALLOT, node->operands[0]), 64, false);
    if (node->operation == QC_INPUT && !node->varying && qc_input_word(node) == 1 &&
        high->read[qc_input_location(node)])
        return qc_constant(to, node->width, 0);
    return QC_NO_TERM;
}

typedef struct {
    const qc_program *wave64, *wave32;
    qc_copier from64, from32;
} pair;

static bool same_term(pair *both, qc_term wide, qc_term narrow) {
    return qc_copy_term(&both->from64, wide) == qc_copy_term(&both->from32, narrow);
}

static bool same_accesses(pair *both) {
    if (both->wave64->accesses.count != both->wave32->accesses.count)
        return false;
    for (size_t i = 0; i < both->wave64->accesses.count; i++) {
        const qc_access *wide = &both->wave64->accesses.items[i], *narrow = &both->wave32->accesses.items[i];
        if (wide->kind != narrow->kind || wide->space != narrow->space ||
            qc_access_is_varying(both->wave64->terms, wide) !=
                qc_access_is_varying(both->wave32->terms, narrow))
            return false;
        if (!same_term(both, wide->guard, narrow->guard) ||
            !same_term(both, wide->address, narrow->address) ||
            !same_term(both, wide->loaded, narrow->loaded) || !same_term(both, wide->value, narrow->value))
            return false;
    }
    return true;
}

static bool writes(const qc_program *program, qc_location location, unsigned word) {
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location == location && program->writes.items[i].word == word)
            return true;
    return false;
}

static bool same_writes(pair *both, qc_high_words *high) {
    size_t matched = 0;
    for (size_t i = 0; i < both->wave64->writes.count; i++) {
        const qc_write *wide = &both->wave64->writes.items[i];
        if (!wide->varying && wide->word == 1 && writes(both->wave32, wide->location, 0) &&
            !writes(both->wave32, wide->location, 1)) {
            high->written[wide->location] = true;
            continue;
        }
        if (matched == both->wave32->writes.count)
            return false;
        const qc_write *narrow = &both->wave32->writes.items[matched++];
        if (wide->location != narrow->location || wide->word != narrow->word ||
            wide->varying != narrow->varying)
            return false;
        if (!same_term(both, wide->guard, narrow->guard) || !same_term(both, wide->value, narrow->value))
            return false;
    }
    return matched == both->wave32->writes.count;
}

bool qc_serves_wave32(const qc_program *wave64, const qc_program *wave32, qc_high_words *high) {
    qc_arena *arena = qc_arena_new();
    qc_terms *terms = qc_terms_new(arena, 32);
    *high = (qc_high_words){0};
    pair both = {wave64, wave32, qc_new_copier(arena, terms, wave64->terms, narrow_node, high),
                 qc_new_copier(arena, terms, wave32->terms, NULL, NULL)};
    bool serves =
        find_high_reads(arena, wave64, wave32, high) && same_accesses(&both) && same_writes(&both, high);
    qc_arena_free(arena);
    return serves;
}
