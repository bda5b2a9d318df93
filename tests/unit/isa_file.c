/* ISA files, and the library that holds them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "isa/library.h"
#include "support/test.h"

#define HEADER "qcode-isa 1\nname toy\n"

static const qc_manual *read_manual(qc_arena *arena, const char *text) {
    qc_diagnostics diagnostics = {.arena = arena};
    const qc_manual *manual = qc_manual_read(arena, "toy.isa", text, &diagnostics);
    assert_string_equal(diagnostics.errors ? qc_first_error(&diagnostics) : "", "");
    return manual;
}

static void reads_a_hand_written_file(void **state) {
    const qc_manual *manual = read_manual(*state, "# comment\n" HEADER "\n"
                                                  "Instruction v_twice vop1 0x10  \n"
                                                  "  code\n"
                                                  "\n"
                                                  "      if a then\n"
                                                  "# comment\n"
                                                  "\t# text\n"
                                                  "      end\n"
                                                  "\n"
                                                  "  example f(1) => 2\n"
                                                  "encoding VOP1\n"
                                                  "field e 31:29 = 0b101\n"
                                                  "field one 7\n"
                                                  "end");
    const qc_entry *entry = &manual->entries.items[0];
    assert_string_equal(manual->like, "toy");
    assert_string_equal(entry->name, "V_TWICE");
    assert_int_equal(entry->opcode, 16);
    assert_string_equal(entry->description, "");
    const qc_block *blocks = entry->blocks.items;
    assert_string_equal(blocks[0].source.text, "if a then\n\n  # text\nend");
    assert_int_equal(blocks[0].source.first_line, 8);
    assert_int_equal(blocks[0].source.first_column, 6);
    assert_int_equal(blocks[1].role, QC_BLOCK_EXAMPLE);
    assert_int_equal(blocks[1].source.first_line, 13);
    assert_int_equal(blocks[1].source.first_column, 10);
    const qc_field *fields = manual->encodings.items[0].fields.items;
    assert_true(fields[0].fixed && fields[0].value == 5 && fields[0].high == 31 && fields[0].low == 29);
    assert_true(!fields[1].fixed && fields[1].high == 7 && fields[1].low == 7);
}

static const char *random_text(qc_arena *arena, qc_random *random) {
    static const char *const pieces[] = {"a", "b c", " ",   "    ", "\n",   "\n",   "\t",    "\r",
                                         "#", "%",   "%41", "end",  "code", "\xff", "\u2022"};
    qc_text text = {.arena = arena};
    for (unsigned count = qc_random_below(random, 7); count; count--)
        qc_text_add(&text, pieces[qc_random_below(random, QC_COUNT(pieces))]);
    return qc_text_string(&text);
}

static void any_text_round_trips(void **state) {
    qc_arena *arena = *state;
    qc_random random = {1};
    for (unsigned round = 0; round < 5000; round++) {
        const char *text = random_text(arena, &random);
        qc_block block = {(qc_block_role)(round % 3), {.text = text}};
        qc_entry entry = {"V_A", "VOP1", round, .notes = text, .blocks = {&block, 1, 1}};
        qc_field field = {"OP", 3, 0, text, false, 0};
        qc_encoding encoding = {"VOP1", .fields = {&field, 1, 1}};
        qc_text file = {.arena = arena};
        qc_manual_write(
            &(qc_manual){"toy", .title = text, .entries = {&entry, 1, 1}, .encodings = {&encoding, 1, 1}},
            &file);
        const qc_manual *back = read_manual(arena, qc_text_string(&file));
        assert_string_equal(back->title, text);
        assert_string_equal(back->entries.items[0].notes, text);
        assert_string_equal(back->entries.items[0].blocks.items[0].source.text, text);
        assert_int_equal(back->entries.items[0].blocks.items[0].role, block.role);
        assert_string_equal(back->encodings.items[0].fields.items[0].description, text);
    }
}

static void assert_refused(qc_arena *arena, const char *text, unsigned line, const char *message) {
    qc_diagnostics diagnostics = {.arena = arena};
    assert_null(qc_manual_read(arena, "toy.isa", text, &diagnostics));
    assert_non_null(strstr(qc_first_error(&diagnostics), message));
    assert_int_equal(diagnostics.list.items[0].line, line);
}

static void bad_files_are_refused(void **state) {
    assert_refused(*state, "", 0, "not an ISA file");
    assert_refused(*state, "qcode-isa 3\n", 1, "version 3");
    assert_refused(*state, "qcode-isa 1\nend\n", 0, "no 'name'");
    assert_refused(*state, HEADER "instruction V_A VO", 3, "cut off");
    assert_refused(*state, HEADER "instruction V_A VOP1 1\n  code\n    end", 5, "cut off");
    assert_refused(*state, HEADER "end\nname more\n", 4, "after 'end'");
    assert_refused(*state, HEADER "title\u00a0Toy\nend\n", 3, "no-break space");
    assert_refused(*state, HEADER "name again\nend\n", 3, "given twice");
    assert_refused(*state, HEADER "title% 100%\nend\n", 3, "escaped");
    assert_refused(*state, HEADER "instruction V_A VOP1 4294967296\nend\n", 3, "NAME FORMAT OPCODE");
    assert_refused(*state, HEADER "instruction V_A VOP1 1\n  code\n  D0 = 1\nend\n", 5, "indented further");
    assert_refused(*state, HEADER "encoding A\nfield B 0:3\nend\n", 4, "high to low");
    assert_refused(*state, HEADER "encoding A\nfield B 1:0 = 4\nend\n", 4, "does not fit");
}

static void folders_follow_the_environment(void **state) {
    unsetenv("QCODE_HOME");
    unsetenv("HOME");
    setenv("XDG_DATA_HOME", "/data", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_string_equal(qc_library_folder(*state), "/data/qcode");
    assert_null(qc_cache_folder(*state));
    setenv("HOME", "/me", 1);
    assert_string_equal(qc_cache_folder(*state), "/me/.cache/qcode");
    setenv("QCODE_HOME", "/own", 1);
    assert_string_equal(qc_library_folder(*state), "/own/isa");
    assert_string_equal(qc_cache_folder(*state), "/own/cache");
}

static void library_lists_and_finds(void **state) {
    qc_arena *arena = *state;
    char home[] = "library-XXXXXX";
    assert_non_null(mkdtemp(home));
    setenv("QCODE_HOME", home, 1);
    assert_int_equal(qc_library_names(arena).count, 0);
    qc_diagnostics diagnostics = {.arena = arena};
    const char *later = qc_library_store(arena, &(qc_manual){.name = "Toy3.5"}, &diagnostics);
    const char *earlier = qc_library_store(arena, &(qc_manual){.name = "toy3"}, &diagnostics);
    qc_strings names = qc_library_names(arena);
    assert_int_equal(names.count, 2);
    assert_string_equal(names.items[0], "toy3");
    assert_string_equal(names.items[1], "toy3.5");
    assert_string_equal(qc_library_find(arena, "TOY3.5"), later);
    assert_null(qc_library_find(arena, "../isa/toy3"));
    assert_int_equal(unlink(later) | unlink(earlier), 0);
    assert_int_equal(rmdir(qc_library_folder(arena)), 0);
    assert_int_equal(rmdir(home), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_hand_written_file), cmocka_unit_test(any_text_round_trips),
        cmocka_unit_test(bad_files_are_refused),     cmocka_unit_test(folders_follow_the_environment),
        cmocka_unit_test(library_lists_and_finds),
    };
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
