#include "cli/commands.h"

#define COMMAND_ADDRESS(name) &qc_##name##_command,
const qc_command *const qc_commands[] = {QC_COMMANDS(COMMAND_ADDRESS) NULL};
