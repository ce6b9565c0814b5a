find_path(BOINC_INCLUDE_DIR boinc_api.h PATH_SUFFIXES boinc)
if(NOT BOINC_INCLUDE_DIR)
  message(STATUS "No BOINC API (libboinc-app-dev), so no stand-in apps and no tests")
  set(BUILD_STUBS OFF PARENT_SCOPE)
  return()
endif()
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
add_library(boinc_api_libraries INTERFACE)
target_include_directories(boinc_api_libraries SYSTEM INTERFACE ${BOINC_INCLUDE_DIR})
target_link_libraries(boinc_api_libraries INTERFACE boinc_api boinc Threads::Threads)

add_executable(misbehave misbehave.c)
target_link_libraries(misbehave boinc_api_libraries ${CMAKE_DL_LIBS})
function(add_misbehaviour_on device source)
  add_executable(misbehave-${device} misbehave.c device/${source})
  target_compile_definitions(misbehave-${device} PRIVATE WITH_DEVICE)
  target_link_libraries(misbehave-${device} ${ARGN} boinc_api_libraries ${CMAKE_DL_LIBS})
endfunction()
add_executable(fake-tool fake_tool.c)
file(GLOB restart_bugs CONFIGURE_DEPENDS restart_bugs/*.c)
add_executable(restart-bugs ${restart_bugs})
target_link_libraries(restart-bugs boinc_api_libraries)

function(add_pulsar_standin device source)
  add_executable(pulsar-standin-${device} pulsar/search.c pulsar/${source})
  target_link_libraries(pulsar-standin-${device} ${ARGN} boinc_api_libraries ZLIB::ZLIB m)
endfunction()

add_pulsar_standin(cpu cpu.c)
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_pulsar_standin(opencl opencl.c boinc_opencl OpenCL::OpenCL)
  add_misbehaviour_on(opencl opencl.c OpenCL::OpenCL)
  add_misbehaviour_on(opencl-dlopen opencl.c)
  target_compile_definitions(misbehave-opencl-dlopen PRIVATE OPEN_AT_RUN_TIME)
  file(GLOB kernel_bugs CONFIGURE_DEPENDS kernel_bugs/*.c)
  add_executable(kernel-bugs ${kernel_bugs})
  target_link_libraries(kernel-bugs OpenCL::OpenCL)
endif()

option(WITH_CUDA "Build the CUDA stand-ins if nvcc is found" ON)
if(WITH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(WITH_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75) # This includes PTX, so newer cards run it too.
  endif()
  enable_language(CUDA)
  add_pulsar_standin(cuda cuda.cu)
  add_misbehaviour_on(cuda cuda.cu)
  add_executable(handshake-cuda handshake.cu)
  target_link_libraries(handshake-cuda boinc_api_libraries)
endif()

# The sample is complete only with its program, so it is put together in the build directory.
set(sample ${PROJECT_BINARY_DIR}/workunits/pulsar)
add_custom_target(samples ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/workunits/pulsar ${sample}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:pulsar-standin-cpu> ${sample}/files
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/lib/boinc-replay
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../../workunits ${PROJECT_BINARY_DIR}/lib/boinc-replay/samples
  DEPENDS pulsar-standin-cpu)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/workunits/pulsar DESTINATION lib/boinc-replay/samples)
install(TARGETS pulsar-standin-cpu DESTINATION lib/boinc-replay/samples/pulsar/files)
if(TARGET kernel-bugs) # It is the sample of `explain`.
  add_dependencies(samples kernel-bugs)
  add_custom_command(TARGET samples POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy_if_different
                     $<TARGET_FILE:kernel-bugs> ${PROJECT_BINARY_DIR}/workunits)
  install(TARGETS kernel-bugs DESTINATION lib/boinc-replay/samples)
endif()

set(bin ${PROJECT_BINARY_DIR}/bin)
if(MINGW_x86_64)
  add_windows_file(${bin}/standin.exe x86_64 windows/standin.c)
  add_windows_file(${bin}/driver.dll x86_64 windows/driver.c -shared)
  add_windows_file(${bin}/standin-driver.exe x86_64 windows/standin.c -DWITH_DRIVER
                   NEEDS ${bin}/driver.dll)
endif()
if(MINGW_i686)
  add_windows_file(${bin}/standin-32.exe i686 windows/standin.c)
endif()
