/* Options are parsed by getopt_long from the command's table, which also gives its help. */
#include "cli/cli.h"

#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "isa/library.h"
#include "report/style.h"

const qc_option qc_common_options[] = {
    {"encoding", 0, "NAME", "the encoding of the text files that you give (default UTF-8)"},
    {"json", 0, NULL, "print JSON Lines, and nothing else, on standard output"},
    {"help", 'h', NULL, "print this help"},
    {0},
};

enum { MOST_OPTIONS = 40, FIRST_LONG_OPTION = 256 };

static size_t list_options(const qc_command *command, const qc_option **options) {
    size_t count = 0;
    for (const qc_option *option = command->options; option && option->name; option++)
        options[count++] = option;
    for (const qc_option *option = qc_common_options; option->name; option++)
        options[count++] = option;
    return count;
}

static bool bad_usage(qc_cli *cli, const char *problem) {
    return qc_error(&cli->diagnostics, "%s\nusage: qcode %s %s\nSee 'qcode %s --help'.", problem,
                    cli->command->name, cli->command->usage, cli->command->name);
}

bool qc_cli_parse(qc_cli *cli, int count, char **words) {
    const qc_option *options[MOST_OPTIONS];
    struct option table[MOST_OPTIONS + 1] = {0};
    size_t option_count = list_options(cli->command, options);
    qc_text letters = {.arena = cli->arena};
    qc_text_add(&letters, "-:");
    for (size_t i = 0; i < option_count; i++) {
        int code = options[i]->letter ? options[i]->letter : FIRST_LONG_OPTION + (int)i;
        table[i] = (struct option){options[i]->name, options[i]->value != NULL, NULL, code};
        if (options[i]->letter)
            qc_text_format(&letters, "%c%s", options[i]->letter, options[i]->value ? ":" : "");
    }
    for (int code; (code = getopt_long(count, words, qc_text_string(&letters), table, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return bad_usage(cli, qc_format(cli->arena, "option '%s' %s", words[optind - 1],
                                            code == ':' ? "needs a value" : "is not known"));
        if (code == 1)
            QC_PUSH(cli->arena, &cli->arguments, optarg);
        for (size_t i = 0; i < option_count; i++)
            if (table[i].val == code)
                QC_PUSH(cli->arena, &cli->options, (qc_given_option){options[i], optarg ? optarg : ""});
    }
    for (int i = optind; i < count; i++)
        QC_PUSH(cli->arena, &cli->arguments, words[i]);
    cli->json = qc_cli_flag(cli, "json");
    if (qc_cli_flag(cli, "help"))
        return true;
    if (cli->arguments.count < cli->command->least_arguments)
        return bad_usage(cli, "too few arguments");
    return cli->arguments.count <= cli->command->most_arguments || bad_usage(cli, "too many arguments");
}

void qc_cli_print_help(const qc_command *command) {
    printf("usage: qcode %s %s\n\n%s\n\noptions:\n", command->name, command->usage, command->summary);
    const qc_option *options[MOST_OPTIONS];
    size_t count = list_options(command, options);
    for (size_t i = 0; i < count; i++) {
        int column = options[i]->letter ? printf("  -%c, ", options[i]->letter) : printf("      ");
        column += printf("--%s %s", options[i]->name, options[i]->value ? options[i]->value : "");
        printf("%*s %s\n", column < 27 ? 27 - column : 0, "", options[i]->help);
    }
    printf("\nexample:\n  %s\n", command->example);
}

qc_strings qc_cli_values(const qc_cli *cli, const char *name) {
    qc_strings values = {0};
    for (size_t i = 0; i < cli->options.count; i++)
        if (qc_equal(cli->options.items[i].option->name, name))
            QC_PUSH(cli->arena, &values, cli->options.items[i].value);
    return values;
}

const char *qc_cli_value(const qc_cli *cli, const char *name, const char *absent) {
    qc_strings values = qc_cli_values(cli, name);
    return values.count ? values.items[values.count - 1] : absent;
}

bool qc_cli_flag(const qc_cli *cli, const char *name) {
    return qc_cli_values(cli, name).count > 0;
}

bool qc_cli_number(qc_cli *cli, const char *name, uint64_t least, uint64_t most, uint64_t *number) {
    const char *text = qc_cli_value(cli, name, NULL);
    if (!text || qc_read_whole_number(text, least, most, number))
        return true;
    return qc_error(&cli->diagnostics, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    name, least, most, text);
}

const char *qc_cli_encoding(const qc_cli *cli) {
    return qc_cli_value(cli, "encoding", NULL);
}

char *qc_cli_read_text(qc_cli *cli, const char *path) {
    return qc_read_encoded_text(cli->arena, path, qc_cli_encoding(cli), &cli->diagnostics);
}

/* Adds a word of the command line, and the ISA file that it may name as PATH:OPCODE. */
static void add_input(qc_arena *arena, const char *word, qc_strings *inputs) {
    const char *colon = strrchr(word, ':');
    QC_PUSH(arena, inputs, word);
    if (colon)
        QC_PUSH(arena, inputs, qc_substring(arena, word, (size_t)(colon - word)));
}

/* Every file that the command may read, but for its corpus folder. */
static qc_strings possible_inputs(const qc_cli *cli, const char *output) {
    qc_strings inputs = {0};
    for (size_t i = 0; i < cli->arguments.count; i++)
        add_input(cli->arena, cli->arguments.items[i], &inputs);
    for (size_t i = 0; i < cli->options.count; i++)
        if (cli->options.items[i].value != output)
            add_input(cli->arena, cli->options.items[i].value, &inputs);
    qc_strings imported = qc_library_names(cli->arena);
    for (size_t i = 0; i < imported.count; i++) {
        const char *path = qc_library_find(cli->arena, imported.items[i]);
        if (path)
            QC_PUSH(cli->arena, &inputs, path);
    }
    return inputs;
}

static bool is_in_corpus(const qc_cli *cli, const char *path) {
    const char *corpus = qc_cli_value(cli, "corpus", NULL);
    char folder[PATH_MAX], file[PATH_MAX];
    return corpus && realpath(corpus, folder) && realpath(path, file) &&
           qc_starts_with(file, qc_format(cli->arena, "%s/", folder)) &&
           qc_ends_with(qc_lower_case(cli->arena, file), ".qc");
}

bool qc_cli_check_output(qc_cli *cli, const char *path) {
    if (!path)
        return true;
    bool is_input = is_in_corpus(cli, path);
    if (access(path, F_OK) == 0) {
        qc_strings inputs = possible_inputs(cli, path);
        for (size_t i = 0; i < inputs.count; i++)
            is_input |= qc_would_overwrite(cli->arena, path, inputs.items[i]);
    }
    if (is_input)
        return qc_error_in(&cli->diagnostics, path, 0,
                           "this is an input, and the output would overwrite it. Choose another name");
    return qc_may_write(path, &cli->diagnostics);
}

static void print_harmlessly(const qc_text *text, FILE *stream) {
    qc_text harmless = {.arena = text->arena};
    qc_add_harmless(&harmless, qc_text_string(text));
    fputs(qc_text_string(&harmless), stream);
}

void qc_cli_print(const qc_text *text) {
    print_harmlessly(text, stdout);
}

void qc_cli_record(json_t *record) {
    /* json_dumpf would make a call of fwrite for each token. */
    char *text = json_dumps(record, JSON_COMPACT);
    puts(text ? text : "");
    free(text);
    json_decref(record);
}

void qc_cli_print_diagnostics(qc_diagnostics *diagnostics) {
    qc_text text = {.arena = diagnostics->arena};
    for (size_t i = 0; i < diagnostics->list.count; i++)
        qc_diagnostic_render(&diagnostics->list.items[i], &text);
    fflush(stdout);
    print_harmlessly(&text, stderr);
    *diagnostics = (qc_diagnostics){.arena = diagnostics->arena};
}
