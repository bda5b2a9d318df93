/* qcode diff, for the ISAs of two vendors. */
#ifndef QC_CLI_FULL_PORTING_H
#define QC_CLI_FULL_PORTING_H

#include "cli/cli.h"
#include "prove/behaviour.h"

/* `html` is the path of a page to write, or NULL. */
qc_exit qc_cli_porting(qc_cli *cli, const qc_isa *const *isas, const qc_diff_options *options,
                       const char *html);

#endif
