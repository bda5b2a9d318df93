/* The rest of what AMD's runtime exports, so that every program links. Each of these says that it is missing,
 * the first time that it is called, and fails. The list is that of ROCm 7.0. */
#include <stdatomic.h>

#include "hsa/runtime.h"

static hsa_status_t lack(const char *name, atomic_bool *has_said_so) {
    if (atomic_exchange(has_said_so, true))
        return HSA_STATUS_ERROR;
    return qc_hsa_fail(HSA_STATUS_ERROR, "qcode's HSA runtime lacks %s", name);
}

#define LACK(name)                                                                                           \
    hsa_status_t qc_hsa_lacks_##name(void) QC_HSA_NAMED(hsa_##name);                                         \
    hsa_status_t qc_hsa_lacks_##name(void) {                                                                 \
        static atomic_bool has_said_so;                                                                      \
        return lack("hsa_" #name, &has_said_so);                                                             \
    }

// clang-format off
LACK(agent_get_exception_policies) LACK(agent_iterate_caches) LACK(agent_iterate_regions)
LACK(agent_major_extension_supported) LACK(amd_agent_set_async_scratch_limit) LACK(amd_async_function)
LACK(amd_coherency_get_type) LACK(amd_coherency_set_type) LACK(amd_deregister_deallocation_callback)
LACK(amd_enable_logging) LACK(amd_image_create) LACK(amd_image_get_info_max_dim) LACK(amd_interop_map_buffer)
LACK(amd_interop_unmap_buffer) LACK(amd_ipc_memory_attach) LACK(amd_ipc_memory_create)
LACK(amd_ipc_memory_detach) LACK(amd_ipc_signal_attach) LACK(amd_ipc_signal_create) LACK(amd_memory_fill)
LACK(amd_memory_get_preferred_copy_engine) LACK(amd_memory_migrate) LACK(amd_memory_pool_can_migrate)
LACK(amd_pointer_info_set_userdata) LACK(amd_portable_close_dmabuf) LACK(amd_portable_export_dmabuf)
LACK(amd_portable_export_dmabuf_v2) LACK(amd_profiling_convert_tick_to_system_domain)
LACK(amd_queue_cu_get_mask) LACK(amd_queue_get_info) LACK(amd_register_deallocation_callback)
LACK(amd_register_system_event_handler) LACK(amd_signal_wait_all) LACK(amd_signal_wait_any)
LACK(amd_spm_acquire) LACK(amd_spm_release) LACK(amd_spm_set_dest_buffer) LACK(amd_svm_attributes_get)
LACK(amd_svm_attributes_set) LACK(amd_svm_prefetch_async) LACK(amd_vmem_get_alloc_properties_from_handle)
LACK(amd_vmem_retain_alloc_handle) LACK(cache_get_info) LACK(code_object_deserialize)
LACK(code_object_destroy) LACK(code_object_get_info) LACK(code_object_get_symbol)
LACK(code_object_get_symbol_from_name) LACK(code_object_iterate_symbols)
LACK(code_object_reader_create_from_file) LACK(code_object_serialize) LACK(code_symbol_get_info)
LACK(executable_agent_global_variable_define) LACK(executable_create) LACK(executable_get_info)
LACK(executable_get_symbol) LACK(executable_global_variable_define) LACK(executable_iterate_agent_symbols)
LACK(executable_iterate_program_symbols) LACK(executable_load_code_object)
LACK(executable_load_program_code_object) LACK(executable_readonly_variable_define) LACK(executable_validate)
LACK(executable_validate_alt) LACK(ext_image_clear) LACK(ext_image_copy) LACK(ext_image_create)
LACK(ext_image_create_with_layout) LACK(ext_image_data_get_info) LACK(ext_image_data_get_info_with_layout)
LACK(ext_image_destroy) LACK(ext_image_export) LACK(ext_image_get_capability)
LACK(ext_image_get_capability_with_layout) LACK(ext_image_import) LACK(ext_program_add_module)
LACK(ext_program_create) LACK(ext_program_destroy) LACK(ext_program_finalize) LACK(ext_program_get_info)
LACK(ext_program_iterate_modules) LACK(ext_sampler_create) LACK(ext_sampler_create_v2)
LACK(ext_sampler_destroy) LACK(extension_get_name) LACK(isa_compatible) LACK(isa_from_name)
LACK(isa_get_exception_policies) LACK(isa_get_info) LACK(isa_get_round_method) LACK(isa_iterate_wavefronts)
LACK(memory_allocate) LACK(memory_assign_agent) LACK(memory_deregister) LACK(memory_free)
LACK(memory_register) LACK(region_get_info) LACK(signal_group_create) LACK(signal_group_destroy)
LACK(signal_group_wait_any_relaxed) LACK(signal_group_wait_any_scacquire) LACK(soft_queue_create)
LACK(system_get_extension_table) LACK(system_major_extension_supported) LACK(ven_amd_pcs_create)
LACK(ven_amd_pcs_create_from_id) LACK(ven_amd_pcs_destroy) LACK(ven_amd_pcs_flush)
LACK(ven_amd_pcs_iterate_configuration) LACK(ven_amd_pcs_start) LACK(ven_amd_pcs_stop)
LACK(wavefront_get_info)
    // clang-format on
