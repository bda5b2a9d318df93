/* The values of `qcode run --arg`: scalars, and buffers that come from files or go to them. */
#ifndef QC_CLI_FULL_RUN_ARGUMENTS_H
#define QC_CLI_FULL_RUN_ARGUMENTS_H

#include "cli/cli.h"
#include "cli/full/npy.h"
#include "qcode/qcode.h"

typedef struct {
    const char *path;
    char *file;         /* as it will be written */
    size_t header_size; /* the bytes of the file before the buffer */
    uint64_t size, address;
    bool is_output;
} qc_run_buffer;

/* What the user said of an argument's type. */
typedef struct {
    const char *spec;
    qc_array_element element; /* of a scalar or an array; its kind is 0 for plain bytes */
    const char *format;       /* of a file that does not look like plain bytes: see qc_general_format */
    bool is_buffer;           /* the kernel gets an address */
    bool is_array;            /* it is a .npy file */
    bool needs_its_sign;      /* it is a decimal integer that the type of the other signedness cannot hold */
} qc_run_type;

typedef struct {
    QC_LIST(qc_argument) values;
    QC_LIST(qc_run_type) types;     /* one for each value */
    QC_LIST(qc_run_buffer) buffers; /* each far from the next, so that an overrun faults */
    qc_strings inputs;              /* the files that must stay as they are */
    qc_strings included;            /* likewise, those that the assembly includes; the caller lists them */
} qc_run_arguments;

bool qc_read_run_arguments(qc_cli *cli, qc_run_arguments *arguments);
bool qc_write_run_outputs(qc_cli *cli, const qc_run_arguments *arguments);

#endif
