/* qcode search: finds instructions. The arguments' form says whether by words, by example or by proof. */
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/look_up.h"
#include "cli/program.h"
#include "cli/proving.h"
#include "report/word_search.h"

enum { DEFAULT_LIMIT = 20, NAME_COLUMN = 30, LONGEST_SUMMARY = 90 };

static bool add_values(qc_cli *cli, const qc_strings *words, bool splits, qc_named_values *list,
                       qc_vector *example) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *equals = strchr(word, '=');
        if (!equals)
            return qc_error(&cli->diagnostics, "'%s' is not NAME=VALUE, as the rest of the example is", word);
        const qc_named_value value = {qc_substring(cli->arena, word, (size_t)(equals - word)), equals + 1};
        bool is_result = splits && (strcasecmp(value.name, "D0") == 0 || strcasecmp(value.name, "D1") == 0);
        qc_named_values *into = is_result ? &example->wanted : list;
        QC_PUSH(cli->arena, into, value);
    }
    return true;
}

static bool read_example(qc_cli *cli, const qc_strings *words, qc_vector *example) {
    qc_strings results = qc_cli_values(cli, "gives");
    return add_values(cli, words, !results.count, &example->inputs, example) &&
           add_values(cli, &results, false, &example->wanted, example) &&
           (example->wanted.count ||
            qc_error(&cli->diagnostics, "the example has no result: add D0=VALUE, or --gives NAME=VALUE"));
}

static qc_matches search_words(qc_cli *cli, qc_isa_set *isas, const char *query) {
    const qc_word_index index = qc_index_words(isas, &cli->diagnostics);
    return qc_search_words(cli->arena, &index, query);
}

static qc_matches search_behaviour(qc_cli *cli, const qc_isa *isa, const qc_strings *words,
                                   qc_equivalents_finder *find) {
    qc_vector example = {0};
    qc_diff_options options;
    if (!find)
        return read_example(cli, words, &example)
                   ? qc_search_example(cli->arena, isa, &example, &cli->diagnostics)
                   : (qc_matches){0};
    const qc_subject *subject = qc_cli_file_subject(cli, cli->arguments.items[0], isa);
    if (!subject || !qc_cli_proving_options(cli, &options))
        return (qc_matches){0};
    qc_cli_warn_of_file(cli, subject);
    const qc_comparisons found = find(cli->arena, subject, &options, &cli->diagnostics);
    return qc_equivalent_matches(cli->arena, isa, &found);
}

static void print_match(qc_cli *cli, const qc_match *match, bool by_proof) {
    const char *verdict = !by_proof ? NULL : qc_verdict_name(match->undecided ? QC_UNKNOWN : QC_EQUIVALENT);
    if (cli->json) {
        qc_cli_record(json_pack("{ss so so ss* so* so*}", "op", match->entry->name, "isas",
                                qc_json_strings(&match->isas), "description",
                                qc_json_text(match->entry->description), "verdict", verdict, "reason",
                                match->undecided ? qc_json_text(match->undecided) : NULL, "assumes",
                                by_proof ? qc_json_strings(&match->assumes) : NULL));
        return;
    }
    bool colour = qc_wants_colour(STDOUT_FILENO);
    qc_text line = {.arena = cli->arena};
    qc_add_styled(&line, colour, QC_STYLE_STRONG,
                  qc_format(cli->arena, "%-*s ", NAME_COLUMN, match->entry->name));
    if (verdict)
        qc_add_styled(&line, colour, match->undecided ? QC_STYLE_WARNING : QC_STYLE_GOOD,
                      match->undecided ? qc_format(cli->arena, "%s, because %s", verdict, match->undecided)
                                       : verdict);
    else
        qc_add_harmless(&line, qc_first_sentence(cli->arena, match->entry->description, LONGEST_SUMMARY));
    if (match->assumes.count)
        qc_add_harmless(
            &line, qc_format(cli->arena, ", assuming: %s", qc_joined(cli->arena, &match->assumes, "; ")));
    qc_add_styled(&line, colour, QC_STYLE_COMMENT,
                  qc_format(cli->arena, " [%s]", qc_joined(cli->arena, &match->isas, " ")));
    puts(qc_text_string(&line));
}

static qc_exit print_matches(qc_cli *cli, const qc_matches *matches, uint64_t limit, bool by_proof) {
    qc_exit status = matches->count ? QC_EXIT_UNDECIDED : QC_EXIT_FOUND;
    for (size_t i = 0; i < matches->count; i++) {
        status = matches->items[i].undecided ? status : QC_EXIT_OK;
        if (!limit || i < limit)
            print_match(cli, &matches->items[i], by_proof);
    }
    fflush(stdout);
    if (limit && matches->count > limit)
        fprintf(stderr, "%zu more; --limit 0 shows all.\n", (size_t)(matches->count - limit));
    if (!matches->count)
        fputs("No instruction matches.\n", stderr);
    return status;
}

qc_exit qc_cli_search(qc_cli *cli, qc_equivalents_finder *find) {
    const char *query = qc_joined(cli->arena, &cli->arguments, " ");
    const qc_strings words = qc_split(cli->arena, query, " \t\r\n");
    bool by_proof = find != NULL;
    bool by_example = qc_cli_flag(cli, "gives") || (words.count && strchr(words.items[0], '='));
    bool by_words = !by_proof && !by_example;
    uint64_t limit = by_words ? DEFAULT_LIMIT : 0;
    if (!qc_cli_number(cli, "limit", 0, UINT32_MAX, &limit) ||
        !(words.count || qc_error(&cli->diagnostics, "there is no word to search for")))
        return QC_EXIT_BAD_INPUT;
    qc_isa_set *isas = qc_cli_isa_set(cli);
    qc_matches matches = by_words ? search_words(cli, isas, query) : (qc_matches){0};
    size_t searched = by_words ? 0 : qc_cli_flag(cli, "isa") ? isas->members.count : 1;
    for (size_t i = 0; i < searched && !cli->diagnostics.errors; i++) {
        const qc_isa *isa = qc_member_isa(isas, isas->members.items[i], &cli->diagnostics);
        qc_matches found = isa ? search_behaviour(cli, isa, &words, find) : (qc_matches){0};
        for (size_t j = 0; j < found.count; j++)
            QC_PUSH(cli->arena, &matches, found.items[j]);
    }
    if (cli->diagnostics.errors && !matches.count)
        return QC_EXIT_BAD_INPUT;
    qc_exit status = print_matches(cli, &matches, limit, by_proof);
    if (searched && searched < isas->members.count)
        fprintf(stderr, "Searched %s; --isa chooses others.\n", isas->members.items[0]->name);
    return cli->diagnostics.errors ? QC_EXIT_BAD_INPUT : status;
}

static qc_exit run_search(qc_cli *cli) {
    bool by_proof = cli->arguments.count == 1 && qc_cli_is_pseudocode_file(cli, cli->arguments.items[0]);
    return by_proof ? qc_cli_hand_over(cli) : qc_cli_search(cli, NULL);
}

const qc_command qc_search_command = {
    .name = "search",
    .usage = "WORD... | NAME=VALUE... | FILE.qc",
    .summary = "Find instructions by words, by an example, or by pseudocode that they are proved to equal",
    .example = "qcode search S0=0xf0 D0=24",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options =
        (const qc_option[]){
            {"isa", 0, "ISA", "search this ISA; may be repeated"},
            {"gives", 0, "NAME=VALUE", "a result of the example; the arguments are then all inputs"},
            {"limit", 0, "N", "print at most N matches (default 20 for words; 0 is all)"},
            QC_TIMEOUT_OPTION,
            QC_CORPUS_OPTION,
            {0}},
    .run = run_search,
    .helper = QC_FULL_PROGRAM,
};
