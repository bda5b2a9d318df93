#include "prove/llvm/query.h"

#include <string.h>

const char *qc_ll_name(LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

const char *qc_ll_printed(qc_arena *arena, LLVMValueRef value) {
    char *printed = LLVMPrintValueToString(value);
    const char *text = qc_string(arena, printed + strspn(printed, " \n"));
    LLVMDisposeMessage(printed);
    return text;
}

LLVMAttributeRef qc_ll_attribute(LLVMValueRef holder, unsigned index, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    if (LLVMIsAFunction(holder))
        return LLVMGetEnumAttributeAtIndex(holder, index, kind);
    return LLVMGetCallSiteEnumAttribute(holder, index, kind);
}

const char *qc_ll_string_attribute(qc_arena *arena, LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, name, (unsigned)strlen(name));
    if (!attribute)
        return NULL;
    unsigned length;
    const char *value = LLVMGetStringAttributeValue(attribute, &length);
    return length ? qc_substring(arena, value, length) : "";
}

LLVMValueRef qc_ll_metadata(LLVMValueRef holder, const char *kind) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(holder));
    unsigned wanted = LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind));
    if (!LLVMIsAFunction(holder))
        return LLVMGetMetadata(holder, wanted);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(holder, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
            node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

LLVMValueRef qc_ll_node_operand(LLVMValueRef node, unsigned index) {
    if (!node || !LLVMIsAMDNode(node) || index >= LLVMGetMDNodeNumOperands(node))
        return NULL;
    return LLVMGetOperand(node, index);
}
