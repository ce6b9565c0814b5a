set(emulator ${PROJECT_SOURCE_DIR}/tests/helpers/cuda_emulator)
set(modules ${PROJECT_BINARY_DIR}/cuda-modules)
set(device ${CMAKE_CURRENT_SOURCE_DIR}/device)
include_directories(${emulator})
add_library(cuda-bugs-host OBJECT buggy_cases.c driver.c job.c launch_cases.c main.c memory_cases.c
            misleading_cases.c stream_cases.c)

function(add_cuda_bugs name fatbin texture_ptx is_for_emulator)
  add_executable(${name} images.c $<TARGET_OBJECTS:cuda-bugs-host>)
  target_compile_definitions(${name} PRIVATE FATBIN="${fatbin}" TEXTURE_PTX="${texture_ptx}"
                             IS_FOR_EMULATOR=${is_for_emulator})
  # ccache would not see a change in the files that the assembler includes.
  set_target_properties(${name} PROPERTIES C_COMPILER_LAUNCHER "")
  target_link_libraries(${name} m ${CMAKE_DL_LIBS})
endfunction()

add_emulated_module(kernels device/kernels.c)
add_emulated_module(texture device/texture.c)
add_cuda_bugs(cuda-bugs ${modules}/kernels.fatbin ${modules}/texture.ptx true)
add_dependencies(cuda-bugs kernels-module texture-module cuda-emulator cuda-emulator-11
                 faulty-cuda)
set_property(SOURCE images.c PROPERTY OBJECT_DEPENDS ${modules}/kernels.fatbin
             ${modules}/texture.ptx ${device}/texture.ptx)

find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
if(NOT NVCC)
  return()
endif()
set(nvcc ${NVCC} -lineinfo -gencode arch=compute_75,code=compute_75
                 -gencode arch=compute_90,code=sm_90)
add_custom_command(OUTPUT ${modules}/gpu.fatbin
                   COMMAND ${nvcc} -x cu -fatbin -I${emulator}/module -diag-suppress 177
                           -o ${modules}/gpu.fatbin ${device}/kernels.c
                   DEPENDS device/kernels.c device/common.h ${emulator}/module/kernel.h)
add_custom_target(gpu-module DEPENDS ${modules}/gpu.fatbin)
add_cuda_bugs(cuda-bugs-gpu ${modules}/gpu.fatbin ${device}/texture.ptx false)
add_dependencies(cuda-bugs-gpu gpu-module kernels-module texture-module)
set(runtime_app ${PROJECT_BINARY_DIR}/bin/cuda-runtime-gpu)
add_custom_command(OUTPUT ${runtime_app} DEPENDS runtime.cu
                   COMMAND ${nvcc} --default-stream per-thread -o ${runtime_app}
                           ${CMAKE_CURRENT_SOURCE_DIR}/runtime.cu)
add_custom_target(cuda-runtime-app DEPENDS ${runtime_app})
# Only scripts/gpu-check needs these, and it asks for them.
set_target_properties(cuda-bugs-gpu PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(cuda-gpu-apps DEPENDS cuda-bugs-gpu cuda-runtime-app)
