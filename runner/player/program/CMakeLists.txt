# A driver may bring its own C++ runtime, ICU or libxml2, so the player must load none of them. It
# takes only what it uses of the runner's code, without sanitizers, and opens OpenCL at run time.
if(NOT OPENCL_HEADERS)
  message(WARNING "No OpenCL headers (opencl-c-headers), so no player for `play` and `explain`")
  return()
endif()

set(runner_folder ${PROJECT_SOURCE_DIR}/runner)
file(GLOB shared_sources CONFIGURE_DEPENDS
     ${runner_folder}/base/*.c ${runner_folder}/recording/*.c ${runner_folder}/values/*.c)
add_library(player-base STATIC ${shared_sources} ../channel.c ../outcome.c
            ${runner_folder}/probe/opencl/errors.c)
target_include_directories(player-base PUBLIC ${runner_folder})
target_include_directories(player-base SYSTEM PUBLIC ${OPENCL_HEADERS})
target_include_directories(player-base PRIVATE ${LIBRARIES_INCLUDE_DIRS})
target_link_libraries(player-base PUBLIC cuda-image)
target_compile_options(player-base PRIVATE -ffunction-sections -fdata-sections)

file(GLOB player_sources CONFIGURE_DEPENDS *.c opencl/*.c)
add_executable(replay-player ${player_sources})
target_link_options(replay-player PRIVATE LINKER:--gc-sections LINKER:--as-needed)
target_link_libraries(replay-player PRIVATE player-base ${ZSTD} ${XXHASH} jansson m ${CMAKE_DL_LIBS})
set_target_properties(replay-player PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/boinc-replay)
install(TARGETS replay-player DESTINATION lib/boinc-replay)
add_dependencies(boinc-replay replay-player)
