# The probes are loaded into the app, so they link nothing but the C library.
find_package(Threads REQUIRED)
file(GLOB shared_sources CONFIGURE_DEPENDS *.c)

function(add_probe name folder)
  add_library(${name} SHARED ${shared_sources} ${ARGN})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${folder})
  install(TARGETS ${name} DESTINATION lib/${folder})
endfunction()

file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.c)
add_probe(replay-cuda boinc-replay ${cuda_sources})

# Its file has a name of our own, so that nobody takes a crash in it for one in the driver. Apps find
# it by two links. It also holds LZ4 and zstd, but does not export them.
file(GLOB stand_in_sources CONFIGURE_DEPENDS cuda_driver/*.c cuda_driver/*/*.c)
add_probe(replay-cuda-driver boinc-replay/cuda ${stand_in_sources})
target_link_libraries(replay-cuda-driver PRIVATE cuda-image)
target_link_options(replay-cuda-driver PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(replay-cuda-driver PROPERTIES NO_SONAME ON)
foreach(name libcuda.so libcuda.so.1)
  set(link ${PROJECT_BINARY_DIR}/lib/boinc-replay/cuda/${name})
  add_custom_command(TARGET replay-cuda-driver POST_BUILD BYPRODUCTS ${link} COMMAND ${CMAKE_COMMAND}
                     -E create_symlink $<TARGET_FILE_NAME:replay-cuda-driver> ${link})
  install(FILES ${link} DESTINATION lib/boinc-replay/cuda)
endforeach()

find_path(OPENCL_HEADERS CL/cl_icd.h)
if(NOT OPENCL_HEADERS)
  message(WARNING "No OpenCL headers (opencl-c-headers), so no OpenCL probe and no --cpu-as-gpu")
  return()
endif()
include_directories(SYSTEM ${OPENCL_HEADERS})
file(GLOB opencl_sources CONFIGURE_DEPENDS opencl/*.c opencl/*/*.c)
list(FILTER opencl_sources EXCLUDE REGEX "/(layer|loader).c$")
add_probe(replay-opencl boinc-replay ${opencl_sources} opencl/layer.c)
add_probe(replay-loader boinc-replay/loader ${opencl_sources} opencl/loader.c)
set_target_properties(replay-loader PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1)
target_link_options(replay-loader PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/opencl/loader.map)
