/* What every command shares: its description, its parsed arguments, and the ways it prints and ends. */
#ifndef QC_CLI_CLI_H
#define QC_CLI_CLI_H

#include <jansson.h>

#include "base/diagnostic.h"

typedef enum { QC_EXIT_OK, QC_EXIT_FOUND, QC_EXIT_BAD_INPUT, QC_EXIT_UNDECIDED } qc_exit;

typedef struct {
    const char *name;  /* without dashes */
    char letter;       /* the short form, or 0 */
    const char *value; /* what the help calls its value, or NULL for a flag */
    const char *help;
} qc_option;

typedef struct {
    const qc_option *option;
    const char *value;
} qc_given_option;

typedef struct qc_command qc_command;

/* One run of a command. */
typedef struct {
    char **words; /* the whole command line */
    const qc_command *command;
    qc_arena *arena;
    qc_diagnostics diagnostics; /* printed when the command returns */
    qc_strings arguments;       /* what was not an option */
    QC_LIST(qc_given_option) options;
    bool json;
} qc_cli;

enum { QC_ANY_NUMBER = 1 << 30 };

struct qc_command {
    const char *name;
    const char *usage;   /* the arguments after the name */
    const char *summary; /* one line */
    const char *example; /* a whole command line */
    size_t least_arguments, most_arguments;
    const qc_option *options;    /* ends with an all-zero one; the common ones are not listed */
    qc_exit (*run)(qc_cli *cli); /* NULL if the helper does all the work */
    const char *helper;          /* the program that it hands over to (base/command.h), or NULL */
};

/* The options of every command. It ends with an all-zero one. */
extern const qc_option qc_common_options[];

/* Fills in the arguments and options. */
bool qc_cli_parse(qc_cli *cli, int count, char **words);
void qc_cli_print_help(const qc_command *command);

bool qc_cli_flag(const qc_cli *cli, const char *name);
/* The last value given for an option, or `absent`. */
const char *qc_cli_value(const qc_cli *cli, const char *name, const char *absent);
qc_strings qc_cli_values(const qc_cli *cli, const char *name);
/* Leaves *number alone if the option is absent, and reports a value that is not a number in the range. */
bool qc_cli_number(qc_cli *cli, const char *name, uint64_t least, uint64_t most, uint64_t *number);

/* The value of --encoding, or NULL. */
const char *qc_cli_encoding(const qc_cli *cli);
/* Reads a text file that the user named, in that encoding. NULL, with a diagnostic, on failure. */
char *qc_cli_read_text(qc_cli *cli, const char *path);
/* Refuses an output that cannot be written, or that is one of the command's inputs. Call it before the work
 * starts. `path` is NULL for no output, and if an option gave it, the very string that qc_cli_value returns.
 */
bool qc_cli_check_output(qc_cli *cli, const char *path);

/* Prints text that may quote a file, so that it cannot act on a terminal. */
void qc_cli_print(const qc_text *text);
/* Prints one JSON Lines record and releases it. */
void qc_cli_record(json_t *record);
/* Prints the diagnostics to standard error and forgets them. */
void qc_cli_print_diagnostics(qc_diagnostics *diagnostics);

#endif
