/* Every block of the imported manuals is pseudocode that round-trips or is in another notation, and
 * pseudocode stays pseudocode when a slip is put into it. */
#include "base/file.h"
#include "base/random.h"
#include "isa/library.h"
#include "parse/parse.h"
#include "parse/token.h"
#include "support/test.h"

typedef struct {
    const char *isa;
    unsigned blocks[QC_NOTATION_SKETCH + 1];
} census;

static void check_slips(qc_arena *arena, const qc_source *source, qc_random *random) {
    static const char *const slips[] = {"",  "(", ")", "]",   "{", ",",  ";", ":",
                                        "=", "+", "x", "2x2", "$", "\n", "if"};
    QC_LIST(qc_place) places = {0};
    qc_lexer lexer = qc_lexer_start(arena, source);
    for (qc_token token; (token = qc_lexer_next(&lexer)).kind != QC_TOKEN_END;)
        if (token.kind != QC_TOKEN_COMMENT)
            QC_PUSH(arena, &places, token.place);
    for (int i = 0; places.count && i < 8; i++) {
        qc_place place = places.items[qc_random_below(random, (unsigned)places.count)];
        const char *slip = slips[qc_random_below(random, QC_COUNT(slips))];
        const char *rest = source->text + place.offset + (qc_random_below(random, 2) ? place.length : 0);
        const char *text = qc_format(arena, "%.*s %s %s", (int)place.offset, source->text, slip, rest);
        if (qc_notation_of(text) != QC_NOTATION_PSEUDOCODE)
            fail_msg("taken for %s:\n%s", qc_notation_name(qc_notation_of(text)), text);
    }
}

static void check_manual(void **state) {
    const census *expected = *state;
    qc_arena *arena = qc_arena_new();
    const char *path = qc_library_find(arena, expected->isa);
    if (!path) {
        print_message("%s is not imported, so its blocks are not checked\n", expected->isa);
        qc_arena_free(arena);
        skip();
        return;
    }
    qc_diagnostics diagnostics = {.arena = arena};
    const qc_manual *manual =
        qc_manual_read(arena, path, qc_read_text(arena, path, &diagnostics), &diagnostics);
    assert_non_null(manual);
    census found = {0};
    qc_random random = {1};
    for (const qc_entry *entry = manual->entries.items; entry < manual->entries.items + manual->entries.count;
         entry++)
        for (size_t i = 0; i < entry->blocks.count; i++) {
            const qc_source *source = &entry->blocks.items[i].source;
            qc_notation notation = qc_notation_of(source->text);
            found.blocks[notation]++;
            if (notation != QC_NOTATION_PSEUDOCODE)
                continue;
            const qc_body *body = qc_parse(arena, source, &diagnostics);
            if (!body || !qc_round_trips(source, body, &diagnostics))
                fail_msg("%s: %s", entry->name, qc_first_error(&diagnostics));
            check_slips(arena, source, &random);
        }
    for (size_t i = 0; i < QC_COUNT(found.blocks); i++)
        assert_int_equal(found.blocks[i], expected->blocks[i]);
    qc_arena_free(arena);
}

int main(void) {
    /* pseudocode, formula, C, assembly, sketch: the table in docs/syntax.md */
    census manuals[] = {{"rdna3", {1311, 46, 1, 25, 9}},
                        {"rdna3.5", {1373, 52, 1, 26, 9}},
                        {"rdna4", {1445, 67, 1, 28, 6}},
                        {"cdna4", {1458, 108, 1, 14, 5}}};
    struct CMUnitTest tests[QC_COUNT(manuals)];
    for (size_t i = 0; i < QC_COUNT(manuals); i++)
        tests[i] = (struct CMUnitTest){
            .name = manuals[i].isa, .test_func = check_manual, .initial_state = &manuals[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
