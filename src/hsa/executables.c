/* An executable is a list of code objects. Each is a module, and a copy of its memory that the host and all
 * kernels can reach, so its variables are shared. As on a card, all of that copy can be written. */
#include "hsa/executables.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "hsa/memory.h"

enum { LARGEST_LAYOUT = (1 << 30) + QC_HSA_PAGE }; /* that the emulator loads */

/* The layout in LLVM's AMDHSAKernelDescriptor.h. */
typedef struct {
    uint32_t lds_size, scratch_size, kernarg_size, others[11];
    uint16_t properties, rest[3];
} descriptor;

enum { USES_DYNAMIC_STACK = 1 << 11 }; /* in its properties */

typedef struct {
    const void *bytes;
    size_t size;
} reader;

typedef struct {
    qc_hsa_code *codes;
    bool is_frozen;
} executable_record;

/* ---- Readers ---- */

hsa_status_t hsa_code_object_reader_create_from_memory(const void *code_object, size_t size,
                                                       hsa_code_object_reader_t *code_object_reader) {
    if (!code_object || !size || !code_object_reader)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    reader *made = malloc(sizeof *made);
    if (!made)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *made = (reader){code_object, size};
    code_object_reader->handle = (uintptr_t)made;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader) {
    free((reader *)code_object_reader.handle);
    return code_object_reader.handle ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
}

/* ---- Code ---- */

static int compare_addresses(const void *a, const void *b) {
    const qc_hsa_symbol *left = a, *right = b;
    return (left->data.address > right->data.address) - (left->data.address < right->data.address);
}

static bool list_symbols(qc_hsa_code *code, const qc_layout *layout) {
    code->symbols = calloc(layout->symbol_count + 1, sizeof *code->symbols);
    if (!code->symbols)
        return false;
    for (uint32_t i = 0; i < layout->symbol_count; i++) {
        qc_hsa_symbol *symbol = &code->symbols[code->symbol_count++];
        *symbol = (qc_hsa_symbol){.data = layout->symbols[i], .code = code};
        const char *name = symbol->data.name, *suffix = strrchr(name, '.');
        if (!suffix || strcmp(suffix, ".kd") != 0 || symbol->data.size != sizeof(descriptor))
            continue;
        symbol->kernel = strndup(name, (size_t)(suffix - name));
        if (!symbol->kernel)
            return false;
    }
    qsort(code->symbols, code->symbol_count, sizeof *code->symbols, compare_addresses);
    return true;
}

const qc_hsa_symbol *qc_hsa_find_kernel(uint64_t address) {
    const qc_hsa_block *block = qc_hsa_find_block((void *)address, 1);
    if (!block || block->kind != QC_HSA_CODE)
        return NULL;
    const qc_hsa_symbol *symbols = block->code->symbols, *end = symbols + block->code->symbol_count;
    const qc_hsa_symbol key = {.data.address = address};
    const qc_hsa_symbol *found =
        bsearch(&key, symbols, block->code->symbol_count, sizeof key, compare_addresses);
    /* A label with no size may share the address. */
    while (found && found > symbols && found[-1].data.address == address)
        found--;
    for (; found && found < end && found->data.address == address; found++)
        if (found->kernel)
            return found;
    return NULL;
}

void qc_hsa_release_code(qc_hsa_code *code) {
    if (--code->users)
        return;
    if (code->base)
        qc_hsa_free(qc_hsa_find_block(code->base, 1));
    for (size_t i = 0; i < code->symbol_count; i++)
        free(code->symbols[i].kernel);
    free(code->symbols);
    qc_hsa.api.module_free(code->module);
    free(code);
}

/* The pages of large variables mostly stay zeros, and take no memory unless they are written. */
static void copy_layout(char *base, const qc_layout *layout) {
    static const char zeros[QC_HSA_PAGE];
    const char *bytes = layout->bytes;
    for (size_t offset = 0; offset < layout->size; offset += sizeof zeros) {
        size_t size = layout->size - offset < sizeof zeros ? layout->size - offset : sizeof zeros;
        if (memcmp(bytes + offset, zeros, size) != 0)
            memcpy(base + offset, bytes + offset, size);
    }
}

/* Relocation needs the address, and only loading tells the size. So this takes room for the largest. */
static hsa_status_t load(qc_hsa_code *code, const reader *file) {
    char *base = qc_hsa_take_bytes(LARGEST_LAYOUT, 0);
    if (!base)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    code->module = qc_hsa.api.module_load_at(qc_hsa.gpu, program_invocation_name, file->bytes, file->size,
                                             (uintptr_t)base);
    const qc_layout *layout = qc_hsa.api.module_layout(code->module);
    if (!layout) {
        qc_hsa_release_bytes(base, LARGEST_LAYOUT);
        return qc_hsa_fail_as_gpu(HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
    }
    qc_hsa_trim_bytes(base, LARGEST_LAYOUT, layout->size);
    copy_layout(base, layout);
    qc_hsa_block block = {.base = base, .size = layout->size, .kind = QC_HSA_CODE, .code = code};
    if (!list_symbols(code, layout) || !qc_hsa_map(block, true)) {
        qc_hsa_release_bytes(base, block.size);
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    code->base = base;
    return HSA_STATUS_SUCCESS;
}

/* ---- Executables ---- */

static executable_record *record_of(hsa_executable_t executable) {
    return (executable_record *)executable.handle;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t default_float_rounding_mode,
                                       const char *options, hsa_executable_t *executable) {
    (void)profile, (void)default_float_rounding_mode, (void)options; /* a kernel's descriptor has its modes */
    if (!executable)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    executable->handle = (uintptr_t)calloc(1, sizeof(executable_record));
    return executable->handle ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t code_object_reader,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *loaded_code_object) {
    (void)options;
    executable_record *record = record_of(executable);
    if (!record || record->is_frozen)
        return record ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    if (qc_hsa_check_agent(agent) || agent.handle != QC_HSA_GPU)
        return HSA_STATUS_ERROR_INVALID_AGENT;
    if (!code_object_reader.handle)
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
    qc_hsa_code *code = malloc(sizeof *code);
    if (!code)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    qc_hsa_lock();
    *code = (qc_hsa_code){.users = 1, .next = record->codes};
    hsa_status_t status = load(code, (const reader *)code_object_reader.handle);
    if (status)
        qc_hsa_release_code(code);
    else
        record->codes = code;
    if (!status && loaded_code_object)
        loaded_code_object->handle = (uintptr_t)record->codes;
    qc_hsa_unlock();
    return status;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options) {
    (void)options;
    executable_record *record = record_of(executable);
    if (!record || record->is_frozen)
        return record ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    record->is_frozen = true;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
    executable_record *record = record_of(executable);
    if (!record)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    qc_hsa_lock();
    while (record->codes) {
        qc_hsa_code *code = record->codes;
        record->codes = code->next;
        qc_hsa_release_code(code);
    }
    qc_hsa_unlock();
    free(record);
    return HSA_STATUS_SUCCESS;
}

/* ---- Symbols ---- */

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable,
                                            hsa_status_t (*callback)(hsa_executable_t,
                                                                     hsa_executable_symbol_t, void *),
                                            void *data) {
    if (!executable.handle || !callback)
        return callback ? HSA_STATUS_ERROR_INVALID_EXECUTABLE : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (const qc_hsa_code *code = record_of(executable)->codes; code; code = code->next)
        for (size_t i = 0; !status && i < code->symbol_count; i++)
            status = callback(executable, (hsa_executable_symbol_t){(uintptr_t)&code->symbols[i]}, data);
    return status;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *symbol_name,
                                               const hsa_agent_t *agent, hsa_executable_symbol_t *symbol) {
    (void)agent;
    if (!executable.handle)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    if (!symbol_name || !symbol)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (const qc_hsa_code *code = record_of(executable)->codes; code; code = code->next)
        for (size_t i = 0; i < code->symbol_count; i++)
            if (strcmp(code->symbols[i].data.name, symbol_name) == 0) {
                symbol->handle = (uintptr_t)&code->symbols[i];
                return HSA_STATUS_SUCCESS;
            }
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void *value) {
    const qc_hsa_symbol *symbol = (const qc_hsa_symbol *)executable_symbol.handle;
    if (!symbol)
        return HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL;
    const qc_data_symbol *data = &symbol->data;
    descriptor kernel = {0};
    if (symbol->kernel)
        memcpy(&kernel, (const void *)data->address, sizeof kernel);
    uint32_t length = (uint32_t)strlen(data->name);
#define FACT(name, type, number) QC_HSA_NUMBER(HSA_EXECUTABLE_SYMBOL_INFO_##name, type, number)
    const qc_hsa_fact facts[] = {
        FACT(TYPE, uint32_t, symbol->kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE),
        FACT(NAME_LENGTH, uint32_t, length),
        {HSA_EXECUTABLE_SYMBOL_INFO_NAME, length, 0, data->name},
        FACT(AGENT, hsa_agent_t, QC_HSA_GPU),
        FACT(IS_DEFINITION, bool, true),
        FACT(VARIABLE_ADDRESS, uint64_t, data->address),
        FACT(VARIABLE_SIZE, uint32_t, data->size),
        FACT(VARIABLE_IS_CONST, bool, !symbol->kernel && !data->is_writable),
        FACT(KERNEL_OBJECT, uint64_t, symbol->kernel ? data->address : 0),
        FACT(KERNEL_KERNARG_SEGMENT_SIZE, uint32_t, kernel.kernarg_size),
        FACT(KERNEL_KERNARG_SEGMENT_ALIGNMENT, uint32_t, 16),
        FACT(KERNEL_GROUP_SEGMENT_SIZE, uint32_t, kernel.lds_size),
        FACT(KERNEL_PRIVATE_SEGMENT_SIZE, uint32_t, kernel.scratch_size),
        FACT(KERNEL_DYNAMIC_CALLSTACK, bool, (kernel.properties & USES_DYNAMIC_STACK) != 0),
    };
    return QC_HSA_ANSWER(facts, attribute, value);
}
