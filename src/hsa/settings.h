/* How `qcode exec` tells the HSA runtime what to be: through the environment, which child processes inherit.
 */
#ifndef QC_HSA_SETTINGS_H
#define QC_HSA_SETTINGS_H

#define QC_HSA_FILE "libqcode-hsa.so"

#define QC_LIBRARY_VARIABLE "QCODE_EXEC_LIBRARY" /* the path of libqcode.so */
#define QC_ISA_VARIABLE "QCODE_EXEC_ISA"
#define QC_STACK_VARIABLE "QCODE_EXEC_STACK" /* bytes of scratch to add for each lane */
/* Under --check, a file to which each process adds a byte when it has found a bug. */
#define QC_BUGS_VARIABLE "QCODE_EXEC_BUGS"

/* The options of qc_gpu_set that are passed on. Each is also an option of the command. */
static const struct {
    const char *option, *variable;
} qc_exec_settings[] = {
    {"isa", QC_ISA_VARIABLE},    {"corpus", "QCODE_EXEC_CORPUS"},       {"engine", "QCODE_EXEC_ENGINE"},
    {"jobs", "QCODE_EXEC_JOBS"}, {"max-steps", "QCODE_EXEC_MAX_STEPS"}, {"check", "QCODE_EXEC_CHECK"},
};

#endif
