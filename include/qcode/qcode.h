/* The whole C API. Link with -lqcode. Each header opens with an example, and docs/api.md is the guide. */
#ifndef QCODE_QCODE_H
#define QCODE_QCODE_H

#include "qcode/check.h"   /* finding the bugs in a kernel */
#include "qcode/decode.h"  /* machine code to instructions */
#include "qcode/driver.h"  /* what a runtime needs: code at an address, and launches side by side */
#include "qcode/emulate.h" /* running kernels */
#include "qcode/eval.h"    /* one instruction on given values */
#include "qcode/hooks.h"   /* watching a kernel's instructions and accesses */
#include "qcode/isa.h"     /* sessions, ISAs and their instructions */
#include "qcode/prove.h"   /* proofs and diffs */
#include "qcode/tree.h"    /* typed trees */

#endif
