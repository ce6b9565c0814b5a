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
  set_tests_properties(${name} PROPERTIES TIMEOUT 60)
endforeach()

find_path(CUPTI_HEADERS cupti.h PATHS /usr/local/cuda/include /usr/local/cuda/extras/CUPTI/include)
if(CUPTI_HEADERS)
  target_include_directories(test_cupti_layout SYSTEM PRIVATE ${CUPTI_HEADERS})
endif()

add_library(slow_layer MODULE helpers/slow_layer.c)
add_library(fake_nvidia MODULE helpers/fake_nvidia.c)
add_executable(probe client_rig/probe.c)
add_library(fake_opencl MODULE client_rig/fake_opencl.c)
add_executable(forbid helpers/forbid.c)
add_library(trap MODULE helpers/trap.c)
add_library(fat_tls MODULE helpers/fat_tls.c)

# Most of a test's time is the API's sleep in boinc_finish, so they overlap well on few cores.
set(PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest and pytest-xdist")
add_test(NAME e2e COMMAND ${PYTHON} -m pytest -q -rs -n 5 -p no:cacheprovider
                          ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
set_tests_properties(e2e PROPERTIES TIMEOUT 900 ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR}")
