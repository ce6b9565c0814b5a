/* Each handler makes the app's call, and records it. functions.h says which calls it is for. */
#pragma once

#include "probe/cuda_driver/call.h"

#define MANAGED_MEMORY "managed memory"
#define REACHABLE_HOST_MEMORY "host memory that kernels can reach"
#define SECOND_DEVICE "more than one device"

/* session.c */
Handler start_driver, name_unrecorded;
/* contexts.c */
Handler create_context, destroy_context, end_primary_context, set_limit, set_context_cache;
/* loading.c */
Handler load_module_file, load_module, load_module_with_options, load_library, load_library_file;
/* modules.c */
Handler unload_module, get_module_of_library, get_variable;
/* kernels.c */
Handler get_kernel, get_function_of_kernel, set_function_attribute, set_kernel_attribute,
    set_kernel_cache;
/* buffers.c */
Handler allocate, allocate_rows, free_buffer, free_buffer_in_stream, create_pool;
/* pinned.c */
Handler allocate_pinned, allocate_pinned_with_flags, register_pinned, get_device_pointer, unpin;
/* copy_calls.c */
Handler copy_to_device, copy_to_host, copy_on_device, copy_by_address, copy_to_peer, copy_2d,
    copy_3d;
/* fills.c */
Handler fill_8, fill_16, fill_32, fill_rows_8, fill_rows_16, fill_rows_32;
/* streams.c */
Handler create_stream, destroy_stream, begin_capture, end_capture;
/* events.c */
Handler record_event, destroy_event, add_barrier, wait_for_event, query_event, time_events;
/* host_functions.c */
Handler add_host_function, add_callback;
/* waits.c */
Handler wait_for_current_context, wait_for_context, wait_for_stream, query_stream;
/* launches.c */
Handler launch_kernel, launch_cooperative, launch_configured;
/* old_launches.c */
Handler set_block_shape, set_shared_size, set_integer_parameter, set_float_parameter,
    set_parameter_bytes, launch_one_block, launch_grid;
/* graphs.c */
Handler instantiate_graph, update_graph, destroy_graph, launch_graph, set_first_kernel_node,
    set_kernel_node, set_copy_node, set_fill_node, enable_node;
/* textures.c */
Handler get_texture, bind_texture, bind_texture_2d, set_texture_format, set_texture_flags,
    set_texture_filter, set_texture_addressing, set_texture_border, create_texture, destroy_texture;
