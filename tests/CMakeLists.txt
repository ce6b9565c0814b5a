pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "No cmocka, so no tests; scripts/test installs what they need")
  return()
endif()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} runner PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
target_compile_definitions(test_frozen_recording PRIVATE
                           FROZEN_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/frozen")

# Every build compiles the fuzz targets, so that they stay in step with the code. Only scripts/fuzz links them.
option(FUZZ "Link the fuzz targets with libFuzzer, which needs clang" OFF)
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
foreach(source IN LISTS fuzz_targets)
  get_filename_component(name ${source} NAME_WE)
  if(FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE runner)
endforeach()

add_library(fake_cuda SHARED helpers/fake_cuda/driver.c)
add_library(fake_cupti MODULE helpers/fake_cuda/cupti.c helpers/fake_cuda/layout.c)
add_executable(misbehave-fake-cuda ../app_stubs/misbehave.c helpers/fake_cuda/app.c)
# The fakes have the real libraries' names, so they lie where only the tests look.
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cupti SUFFIX .so.12)
set_target_properties(fake_cuda fake_cupti PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake-cuda)
target_link_libraries(fake_cuda ${CMAKE_DL_LIBS})
target_link_libraries(fake_cupti fake_cuda)
target_link_libraries(misbehave-fake-cuda fake_cuda boinc_api_libraries)
target_include_directories(misbehave-fake-cuda PRIVATE ../app_stubs)
target_compile_definitions(misbehave-fake-cuda PRIVATE WITH_DEVICE)

find_path(CUPTI_HEADERS cupti.h PATHS /usr/local/cuda/include /usr/local/cuda/extras/CUPTI/include)
if(CUPTI_HEADERS)
  target_include_directories(test_cupti_layout SYSTEM PRIVATE ${CUPTI_HEADERS})
  target_include_directories(fake_cupti SYSTEM PRIVATE ${CUPTI_HEADERS})
endif()

add_subdirectory(helpers/cuda_emulator)
add_subdirectory(helpers/faulty_cuda)
add_subdirectory(../app_stubs/cuda_bugs cuda_bugs)
add_subdirectory(helpers/cuda_calls)
add_dependencies(test_cuda_player replay-player cuda-bugs)

add_library(slow_layer MODULE helpers/slow_layer.c)
file(GLOB faulty_driver CONFIGURE_DEPENDS helpers/faulty_driver/*.c)
add_library(faulty_driver MODULE ${faulty_driver})
set_target_properties(faulty_driver PROPERTIES C_VISIBILITY_PRESET hidden)
# Without this, the loader's functions would take the place of those that have their names.
target_link_options(faulty_driver PRIVATE -Wl,-Bsymbolic)
target_link_libraries(faulty_driver ${CMAKE_DL_LIBS})
if(TARGET kernel-bugs)
  find_package(OpenCL QUIET)
  add_executable(awkward-host helpers/awkward_host.c)
  target_link_libraries(awkward-host OpenCL::OpenCL)
endif()
add_executable(list-entries helpers/list_entries.c)
target_link_libraries(list-entries runner)
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  file(GLOB opencl_calls CONFIGURE_DEPENDS helpers/opencl_calls/*.c)
  add_executable(opencl-calls ${opencl_calls})
  target_include_directories(opencl-calls PRIVATE ../runner)
  target_link_libraries(opencl-calls OpenCL::OpenCL pthread)
endif()
add_library(fake_nvidia MODULE helpers/fake_nvidia.c)
add_library(two_cards MODULE helpers/two_cards.c)
add_library(folding_gpus MODULE helpers/folding_gpus.c)
add_executable(probe client_rig/probe.c)
add_executable(control-probe client_rig/control_probe.c)
add_library(fake_opencl MODULE client_rig/fake_opencl.c)
add_executable(forbid helpers/forbid.c)
add_library(trap MODULE helpers/trap.c)
add_library(faults MODULE helpers/faults.c)
add_library(fat_tls MODULE helpers/fat_tls.c)

set(PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest and its plugins")
# A test waits for about four fifths of its time, in boinc_finish or for a limit, so eight can share
# two cores. More would only starve the apps whose limits are short.
set(workers 8)
if(SANITIZE)
  set(workers 7) # Each run costs more CPU time.
  # These tests are slow, and spend their time in programs that have no sanitizer.
  set(selection -k "not (test_installation or test_examples or test_slurm or test_real_client or twenty_searches)")
endif()
# A test is repeated for one reason only, which NsysFault in conftest.py gives.
# One that hangs fails by name, before CTest ends the suite and loses its report.
set(pytest ${PYTHON} -m pytest -q -rsR -p no:cacheprovider --reruns 3 --only-rerun NsysFault
           --timeout 400 ${selection})
# The tests of tune time their apps, so they run while no other test loads the host.
file(GLOB tune_tests CONFIGURE_DEPENDS e2e/test_tune*.py)
list(TRANSFORM tune_tests PREPEND --ignore= OUTPUT_VARIABLE without_tune)
add_test(NAME e2e COMMAND ${pytest} -n ${workers} ${without_tune} ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
# With a folder of their own, they do not end by deleting the gigabytes that the others left.
add_test(NAME e2e-tune COMMAND ${pytest} -n 6 --basetemp=${PROJECT_BINARY_DIR}/tune ${tune_tests})
set_tests_properties(e2e-tune PROPERTIES RUN_SERIAL TRUE)
# The cost makes CTest start these before the unit tests, which then run beside the first.
set_tests_properties(e2e e2e-tune PROPERTIES TIMEOUT 900 COST 900
                                             ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR}")
