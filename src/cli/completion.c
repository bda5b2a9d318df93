/* qcode completion: prints a shell's script, which asks qcode itself for candidates. They come from the table
 * of commands and the imported manuals, so a script never goes out of date. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/commands.h"
#include "cli/look_up.h"
#include "isa/library.h"

/* Bash parts words at colons, so the script takes the line whole and trims the candidates. */
static const char bash_script[] =
    "_qcode() {\n"
    "    local line=${COMP_LINE:0:COMP_POINT}\n"
    "    local word=${line##* }\n"
    "    mapfile -t COMPREPLY < <(command qcode completion --line \"$line\" 2>/dev/null)\n"
    "    [[ ${#COMPREPLY[@]} == 1 && $COMPREPLY == *: ]] && compopt -o nospace 2>/dev/null\n"
    "    [[ $word == *:* && $COMP_WORDBREAKS == *:* ]] && COMPREPLY=(\"${COMPREPLY[@]##*:}\")\n"
    "    return 0\n"
    "}\n"
    "complete -o default -F _qcode qcode\n";

static const char zsh_script[] =
    "#compdef qcode\n"
    "_qcode() {\n"
    "    local -a found\n"
    "    found=(${(f)\"$(command qcode completion --line \"${words[1,CURRENT-1]} $PREFIX\" 2>/dev/null)\"})\n"
    "    (( $#found )) || { _files; return }\n"
    "    compadd -S '' -- ${(M)found:#*:}\n"
    "    compadd -- ${found:#*:}\n"
    "}\n"
    "if [[ $funcstack[1] == _qcode ]]; then _qcode \"$@\"; else compdef _qcode qcode; fi\n";

typedef struct {
    qc_cli *cli;
    const char *word; /* as typed so far */
    qc_map offered;
} completer;

static void offer(completer *work, const char *candidate) {
    if (!qc_starts_with(candidate, work->word) || qc_map_get(&work->offered, candidate))
        return;
    qc_map_put(&work->offered, candidate, candidate);
    if (work->cli->json)
        qc_cli_record(json_pack("{so}", "word", qc_json_text(candidate)));
    else
        puts(candidate);
}

static void offer_isas(completer *work, const char *suffix) {
    const qc_strings lists[] = {qc_library_names(work->cli->arena), qc_core_names(work->cli->arena)};
    for (size_t i = 0; i < QC_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++)
            offer(work, qc_format(work->cli->arena, "%s%s", lists[i].items[j], suffix));
}

/* In the letter case that the user has begun. */
static void offer_opcodes(completer *work) {
    qc_arena *arena = work->cli->arena;
    qc_diagnostics ignored = {.arena = arena};
    qc_isa_set *isas = qc_isa_set_new(arena, NULL);
    const char *colon = strrchr(work->word, ':'), *begun = colon ? colon + 1 : work->word;
    if (colon) {
        qc_lazy_isa *member =
            qc_isa_set_member(isas, qc_substring(arena, work->word, (size_t)(colon - work->word)), &ignored);
        isas->members.items[0] = member;
        isas->members.count = 1;
    }
    for (size_t i = 0; i < isas->members.count; i++) {
        const qc_manual *manual = qc_member_manual(isas, isas->members.items[i], &ignored);
        for (size_t j = 0; manual && j < manual->entries.count; j++) {
            const char *name = manual->entries.items[j].name;
            if (strncasecmp(name, begun, strlen(begun)) == 0)
                offer(work, qc_format(arena, "%s%s", work->word,
                                      (isupper((unsigned char)*begun) ? name : qc_lower_case(arena, name)) +
                                          strlen(begun)));
        }
    }
}

/* Returns whether the word is an option or its value. */
static bool offer_options(completer *work, const qc_option *option, const char *before) {
    for (; option && option->name; option++) {
        const char *spelt = qc_format(work->cli->arena, "--%s", option->name);
        if (option->value &&
            (qc_equal(before, spelt) || qc_equal(before, (char[]){'-', option->letter, '\0'}))) {
            if (qc_equal(option->value, "ISA"))
                offer_isas(work, "");
            return true;
        }
        if (*work->word == '-')
            offer(work, spelt);
    }
    return *work->word == '-';
}

static void offer_arguments(completer *work, const qc_command *command, const char *before) {
    if (offer_options(work, command->options, before) + offer_options(work, qc_common_options, before))
        return;
    bool takes_subject = strstr(command->usage, "SUBJECT");
    if (takes_subject || strstr(command->usage, "ISA"))
        offer_isas(work, takes_subject ? ":" : "");
    if (takes_subject && (strchr(work->word, ':') || (*work->word && strstr(command->usage, "OPCODE"))))
        offer_opcodes(work);
    if (command == &qc_completion_command) {
        offer(work, "bash");
        offer(work, "zsh");
    }
}

static void complete(qc_cli *cli, const char *line) {
    qc_strings words = qc_split(cli->arena, line, " \t");
    if (!words.count || isblank((unsigned char)line[strlen(line) - 1]))
        QC_PUSH(cli->arena, &words, "");
    completer work = {cli, words.items[words.count - 1], {.arena = cli->arena}};
    for (const qc_command *const *command = qc_commands; *command; command++)
        if (words.count == 2)
            offer(&work, (*command)->name);
        else if (words.count > 2 && qc_equal(words.items[1], (*command)->name))
            offer_arguments(&work, *command, words.items[words.count - 2]);
}

static qc_exit run_completion(qc_cli *cli) {
    const char *line = qc_cli_value(cli, "line", NULL),
               *shell = cli->arguments.count ? cli->arguments.items[0] : "";
    const char *script = qc_equal(shell, "bash") ? bash_script : qc_equal(shell, "zsh") ? zsh_script : NULL;
    if (line)
        complete(cli, line);
    else if (!script)
        qc_error(&cli->diagnostics, "name the shell: bash or zsh");
    else if (cli->json)
        qc_cli_record(json_pack("{ss}", "script", script));
    else
        fputs(script, stdout);
    return cli->diagnostics.errors ? QC_EXIT_BAD_INPUT : QC_EXIT_OK;
}

const qc_command qc_completion_command = {
    .name = "completion",
    .usage = "bash|zsh",
    .summary = "Print a script that completes commands, options, ISAs and opcodes",
    .example = "qcode completion bash",
    .most_arguments = 1,
    .options =
        (const qc_option[]){{"line", 0, "TEXT", "print the candidates for the end of a command line"}, {0}},
    .run = run_completion,
};
