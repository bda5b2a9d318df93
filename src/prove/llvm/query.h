/* Short forms for looking things up through LLVM's C API. */
#ifndef QC_PROVE_LLVM_QUERY_H
#define QC_PROVE_LLVM_QUERY_H

#include <llvm-c/Core.h>

#include "base/text.h"

/* "" if it has none. */
const char *qc_ll_name(LLVMValueRef value);
/* As the IR prints it, without indentation. */
const char *qc_ll_printed(qc_arena *arena, LLVMValueRef value);
/* An attribute of a function or a call; or NULL. The index is 0 for the result, and 1 for the first
 * parameter. */
LLVMAttributeRef qc_ll_attribute(LLVMValueRef holder, unsigned index, const char *name);
/* The value of a function's attribute such as "target-cpu"; or NULL. */
const char *qc_ll_string_attribute(qc_arena *arena, LLVMValueRef function, const char *name);
/* The node of a kind that an instruction or a function has; or NULL. */
LLVMValueRef qc_ll_metadata(LLVMValueRef holder, const char *kind);
/* NULL past its last operand, and for what is no node. */
LLVMValueRef qc_ll_node_operand(LLVMValueRef node, unsigned index);

#endif
