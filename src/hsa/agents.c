/* What the system, its two agents and the GPU's ISA say of themselves. Sizes that programs plan by are the
 * GPU's own. Those of caches, buses and clocks, which are not modelled, are only plausible. */
#include <stdio.h>
#include <string.h>

#include "hsa/memory.h"
#include "hsa/signals.h"

/* Attributes that are newer than Debian 12's headers. */
enum { SYSTEM_HAS_DMABUF = 0x204, SYSTEM_HAS_VIRTUAL_MEMORY, SYSTEM_HAS_XNACK };
enum {
    AGENT_FREE_MEMORY = 0xa015,
    AGENT_CLOCK_HERTZ,
    AGENT_COPY_ENGINES = 0xa10a,
    AGENT_DIES = 0xa111,
    AGENT_NEAREST_CPU = 0xa113,
    AGENT_MEMORY_PROPERTIES
};

enum { ISA_HANDLE = 1, MOST_THREADS = 1024 };

static const uint8_t no_extensions[128];

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
    const qc_hsa_fact facts[] = {
        QC_HSA_NUMBER(HSA_SYSTEM_INFO_VERSION_MAJOR, uint16_t, 1),
        QC_HSA_NUMBER(HSA_SYSTEM_INFO_VERSION_MINOR, uint16_t, 1),
        QC_HSA_NUMBER(HSA_SYSTEM_INFO_TIMESTAMP, uint64_t, qc_hsa_now()),
        QC_HSA_NUMBER(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, uint64_t, QC_HSA_TICKS_IN_SECOND),
        QC_HSA_NUMBER(HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT, uint64_t, UINT64_MAX),
        QC_HSA_NUMBER(HSA_SYSTEM_INFO_ENDIANNESS, hsa_endianness_t, HSA_ENDIANNESS_LITTLE),
        QC_HSA_NUMBER(HSA_SYSTEM_INFO_MACHINE_MODEL, hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE),
        QC_HSA_BYTES(HSA_SYSTEM_INFO_EXTENSIONS, no_extensions),
        QC_HSA_NUMBER(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, bool, false),
        QC_HSA_NUMBER(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, bool, false),
        QC_HSA_NUMBER(SYSTEM_HAS_DMABUF, bool, false),
        QC_HSA_NUMBER(SYSTEM_HAS_VIRTUAL_MEMORY, bool, true),
        QC_HSA_NUMBER(SYSTEM_HAS_XNACK, bool, false),
    };
    return QC_HSA_ANSWER(facts, attribute, value);
}

/* ---- Extensions: none has a function that works ---- */

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t version_major,
                                            uint16_t version_minor, bool *result) {
    (void)extension, (void)version_major, (void)version_minor;
    if (!result)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *result = false;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent, uint16_t version_major,
                                           uint16_t version_minor, bool *result) {
    hsa_status_t status = qc_hsa_check_agent(agent);
    return status ? status : hsa_system_extension_supported(extension, version_major, version_minor, result);
}

/* HIP always asks for the loader's table, and does without it, so this prints nothing. */
hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version_major,
                                                  size_t table_length, void *table) {
    (void)extension, (void)version_major, (void)table_length, (void)table;
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

/* ---- Agents ---- */

hsa_status_t qc_hsa_check_agent(hsa_agent_t agent) {
    if (!qc_hsa.device)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    bool exists = agent.handle == QC_HSA_CPU || agent.handle == QC_HSA_GPU;
    return exists ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void *data), void *data) {
    if (!qc_hsa.device)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (!callback)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    hsa_status_t status = callback((hsa_agent_t){QC_HSA_CPU}, data);
    return status ? status : callback((hsa_agent_t){QC_HSA_GPU}, data);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
    hsa_status_t status = qc_hsa_check_agent(agent);
    if (status)
        return status;
    static const char vendor[64] = "AMD", uuid[21] = "GPU-71636f6465000001";
    static const uint16_t group_sizes[3] = {MOST_THREADS, MOST_THREADS, MOST_THREADS};
    static const uint32_t grid_sizes[3] = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
    static const uint32_t cache_sizes[4] = {32 << 10, 4 << 20};
    /* HIP aligns the rows of hipMallocPitch only if the extension is there. Its limits say that no image
     * fits. */
    static const uint8_t extensions[sizeof no_extensions] = {1 << HSA_EXTENSION_IMAGES};
    static const uint32_t no_elements[3];
    static uint32_t flush_registers[2]; /* that the host writes to flush a cache, which is not there */
    static const hsa_amd_hdp_flush_t flush = {&flush_registers[0], &flush_registers[1]};
    bool is_gpu = agent.handle == QC_HSA_GPU;
    char name[64] = "", product[64] = "";
    const char *target = is_gpu ? qc_hsa.device->id : "CPU";
    snprintf(name, sizeof name, "%.*s", (int)strcspn(target, ":"), target);
    snprintf(product, sizeof product, "qcode %.50s", name);
    const qc_hsa_fact facts[] = {
        QC_HSA_BYTES(HSA_AGENT_INFO_NAME, name),
        QC_HSA_BYTES(HSA_AGENT_INFO_VENDOR_NAME, vendor),
        QC_HSA_BYTES(HSA_AMD_AGENT_INFO_PRODUCT_NAME, product),
        QC_HSA_BYTES(HSA_AMD_AGENT_INFO_UUID, uuid),
        QC_HSA_BYTES(HSA_AGENT_INFO_EXTENSIONS, extensions),
        QC_HSA_NUMBER(HSA_AGENT_INFO_DEVICE, uint32_t, is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU),
        QC_HSA_NUMBER(HSA_AGENT_INFO_FEATURE, uint32_t, is_gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0),
        QC_HSA_NUMBER(HSA_AGENT_INFO_PROFILE, uint32_t, is_gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL),
        QC_HSA_NUMBER(HSA_AGENT_INFO_MACHINE_MODEL, uint32_t, HSA_MACHINE_MODEL_LARGE),
        QC_HSA_NUMBER(HSA_AGENT_INFO_ISA, hsa_isa_t, is_gpu ? ISA_HANDLE : 0),
        QC_HSA_NUMBER(HSA_AGENT_INFO_VERSION_MAJOR, uint16_t, 1),
        QC_HSA_NUMBER(HSA_AGENT_INFO_VERSION_MINOR, uint16_t, 1),
        /* Kernels and queues */
        QC_HSA_NUMBER(HSA_AGENT_INFO_WAVEFRONT_SIZE, uint32_t, qc_hsa.device->lanes),
        QC_HSA_BYTES(HSA_AGENT_INFO_WORKGROUP_MAX_DIM, group_sizes),
        QC_HSA_NUMBER(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, uint32_t, MOST_THREADS),
        QC_HSA_BYTES(HSA_AGENT_INFO_GRID_MAX_DIM, grid_sizes),
        QC_HSA_NUMBER(HSA_AGENT_INFO_GRID_MAX_SIZE, uint32_t, UINT32_MAX),
        QC_HSA_NUMBER(HSA_AGENT_INFO_QUEUES_MAX, uint32_t, 128),
        QC_HSA_NUMBER(HSA_AGENT_INFO_QUEUE_MIN_SIZE, uint32_t, 1),
        QC_HSA_NUMBER(HSA_AGENT_INFO_QUEUE_MAX_SIZE, uint32_t, QC_HSA_LARGEST_QUEUE),
        QC_HSA_NUMBER(HSA_AGENT_INFO_QUEUE_TYPE, uint32_t, HSA_QUEUE_TYPE_MULTI),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, bool, is_gpu),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, uint32_t, qc_hsa.compute_units),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT, uint32_t, qc_hsa.compute_units),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, uint32_t, QC_HSA_WAVES_IN_UNIT),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU, uint32_t, qc_hsa.device->lanes == 32 ? 2 : 4),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES, uint32_t, 1),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE, uint32_t, 1),
        QC_HSA_NUMBER(AGENT_DIES, uint32_t, 1),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, uint32_t, QC_CLOCK_HERTZ / 1000000),
        QC_HSA_NUMBER(AGENT_CLOCK_HERTZ, uint64_t, QC_CLOCK_HERTZ),
        /* Memory */
        QC_HSA_NUMBER(AGENT_FREE_MEMORY, uint64_t, qc_hsa_free_device_memory()),
        QC_HSA_NUMBER(AGENT_MEMORY_PROPERTIES, uint64_t, 0),
        QC_HSA_NUMBER(AGENT_COPY_ENGINES, uint32_t, 1),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS, bool, false),
        QC_HSA_BYTES(HSA_AGENT_INFO_CACHE_SIZE, cache_sizes),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_CACHELINE_SIZE, uint32_t, 64),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_MEMORY_WIDTH, uint32_t, 64),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, uint32_t, 1000),
        QC_HSA_BYTES(HSA_AMD_AGENT_INFO_HDP_FLUSH, flush),
        /* Images */
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES, uint32_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES, uint32_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS, uint32_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS, uint32_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS, uint32_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS, uint32_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS, uint32_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS, uint64_t, 0),
        QC_HSA_NUMBER(HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS, uint64_t, 0),
        QC_HSA_BYTES(HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS, no_elements),
        /* Its place in the machine */
        QC_HSA_NUMBER(HSA_AGENT_INFO_NODE, uint32_t, is_gpu),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, uint32_t, is_gpu),
        QC_HSA_NUMBER(AGENT_NEAREST_CPU, hsa_agent_t, QC_HSA_CPU),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_CHIP_ID, uint32_t, 0),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_ASIC_REVISION, uint32_t, 0),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_BDFID, uint32_t, is_gpu ? 1 << 8 : 0),
        QC_HSA_NUMBER(HSA_AMD_AGENT_INFO_DOMAIN, uint32_t, 0),
    };
    return QC_HSA_ANSWER(facts, attribute, value);
}

/* ---- The ISA ---- */

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t isa, void *data),
                                    void *data) {
    hsa_status_t status = qc_hsa_check_agent(agent);
    if (status || agent.handle == QC_HSA_CPU)
        return status;
    return callback ? callback((hsa_isa_t){ISA_HANDLE}, data) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
    if (isa.handle != ISA_HANDLE || !qc_hsa.device)
        return HSA_STATUS_ERROR_INVALID_ISA;
    char name[128];
    snprintf(name, sizeof name, "amdgcn-amd-amdhsa--%s", qc_hsa.device->id);
    uint32_t size = (uint32_t)strlen(name) + 1;
    const qc_hsa_fact facts[] = {
        QC_HSA_NUMBER(HSA_ISA_INFO_NAME_LENGTH, uint32_t, size),
        {HSA_ISA_INFO_NAME, size, 0, name},
    };
    return QC_HSA_ANSWER(facts, attribute, value);
}
