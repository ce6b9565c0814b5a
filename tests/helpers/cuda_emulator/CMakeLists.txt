set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The fakes have the real library's name, so they lie where only the tests look.
function(add_cuda_driver name)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${name})
  target_link_options(${name} PRIVATE -Wl,-Bsymbolic,-z,nodelete,-z,defs)
  target_link_libraries(${name} PRIVATE pthread ${CMAKE_DL_LIBS})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/settings.c$")
add_library(cuda-emulator-parts OBJECT ${sources} api/check_against_nvidia.c)
find_path(CUDA_HEADERS cuda.h PATHS /usr/local/cuda/include)
if(CUDA_HEADERS)
  set_source_files_properties(api/check_against_nvidia.c PROPERTIES COMPILE_OPTIONS
                              "-isystem${CUDA_HEADERS};-Wno-deprecated-declarations")
endif()

add_cuda_driver(cuda-emulator settings.c $<TARGET_OBJECTS:cuda-emulator-parts>)
target_compile_definitions(cuda-emulator PRIVATE DRIVER_VERSION=13000)
add_cuda_driver(cuda-emulator-11 settings.c $<TARGET_OBJECTS:cuda-emulator-parts>)
target_compile_definitions(cuda-emulator-11 PRIVATE DRIVER_VERSION=11080)
target_link_options(cuda-emulator-11 PRIVATE
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cuda_11.map)

add_executable(pack-module module/pack.c)
target_link_libraries(pack-module ${CMAKE_DL_LIBS})

# Makes NAME.fatbin, NAME.no-ptx.fatbin, NAME.cubin and NAME.ptx in the build's cuda-modules/.
function(add_emulated_module name source)
  set(stem ${PROJECT_BINARY_DIR}/cuda-modules/${name})
  add_library(${name}-host-code MODULE ${source})
  set_target_properties(${name}-host-code PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cuda-modules)
  target_include_directories(${name}-host-code PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/module)
  target_compile_options(${name}-host-code PRIVATE -Os -ffp-contract=off -Wno-unused-parameter
                                                   -fno-asynchronous-unwind-tables)
  target_link_options(${name}-host-code PRIVATE -s -nostartfiles -Wl,-z,noseparate-code,-z,norelro)
  add_custom_command(OUTPUT ${stem}.fatbin ${stem}.no-ptx.fatbin ${stem}.cubin ${stem}.ptx
                     COMMAND pack-module $<TARGET_FILE:${name}-host-code> ${stem}
                     DEPENDS pack-module ${name}-host-code)
  add_custom_target(${name}-module ALL DEPENDS ${stem}.fatbin)
endfunction()
