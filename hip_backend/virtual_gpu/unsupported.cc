// HSA calls that runtimes import and that scheduling never needs. The dynamic loader wants each defined; calling one
// fails, and the run says which it was. newer_calls.h defines one that is not listed here in the same way.
#include <string_view>

namespace fenceline::virtual_gpu {
// In state.cc. Its header cannot be included, since HSA's would give the calls below their real parameters.
int refuse_call(std::string_view name);
}  // namespace fenceline::virtual_gpu

#define UNSUPPORTED(name) \
  extern "C" int name() { return fenceline::virtual_gpu::refuse_call(#name); }

UNSUPPORTED(hsa_agent_extension_supported)
UNSUPPORTED(hsa_amd_agent_set_async_scratch_limit)
UNSUPPORTED(hsa_amd_ais_file_read)
UNSUPPORTED(hsa_amd_ais_file_write)
UNSUPPORTED(hsa_amd_coherency_set_type)
UNSUPPORTED(hsa_amd_enable_logging)
UNSUPPORTED(hsa_amd_image_create)
UNSUPPORTED(hsa_amd_interop_map_buffer)
UNSUPPORTED(hsa_amd_interop_unmap_buffer)
UNSUPPORTED(hsa_amd_ipc_memory_attach)
UNSUPPORTED(hsa_amd_ipc_memory_create)
UNSUPPORTED(hsa_amd_ipc_memory_detach)
UNSUPPORTED(hsa_amd_memory_async_copy_rect)
UNSUPPORTED(hsa_amd_portable_export_dmabuf)
UNSUPPORTED(hsa_amd_queue_cu_set_mask)
UNSUPPORTED(hsa_amd_signal_value_pointer)
UNSUPPORTED(hsa_amd_svm_attributes_get)
UNSUPPORTED(hsa_amd_svm_attributes_set)
UNSUPPORTED(hsa_amd_svm_prefetch_async)
UNSUPPORTED(hsa_amd_vmem_export_shareable_handle)
UNSUPPORTED(hsa_amd_vmem_get_access)
UNSUPPORTED(hsa_amd_vmem_import_shareable_handle)
UNSUPPORTED(hsa_amd_vmem_retain_alloc_handle)
UNSUPPORTED(hsa_executable_agent_global_variable_define)
UNSUPPORTED(hsa_ext_image_create)
UNSUPPORTED(hsa_ext_image_create_with_layout)
UNSUPPORTED(hsa_ext_image_data_get_info)
UNSUPPORTED(hsa_ext_image_destroy)
UNSUPPORTED(hsa_ext_image_export)
UNSUPPORTED(hsa_ext_image_import)
UNSUPPORTED(hsa_ext_sampler_create)
UNSUPPORTED(hsa_ext_sampler_create_v2)
UNSUPPORTED(hsa_ext_sampler_destroy)
UNSUPPORTED(hsa_memory_deregister)
UNSUPPORTED(hsa_memory_register)
UNSUPPORTED(hsa_system_extension_supported)
