# A driver may bring its own C++ runtime, ICU or libxml2, so the player must load none of them. It
# takes only what it uses of the runner's code, without sanitizers, and opens drivers at run time.
set(runner_folder ${PROJECT_SOURCE_DIR}/runner)
file(GLOB shared_sources CONFIGURE_DEPENDS
     ${runner_folder}/base/*.c ${runner_folder}/recording/*.c ${runner_folder}/values/*.c)
add_library(player-base STATIC ${shared_sources} ../channel.c ../outcome.c)
target_include_directories(player-base PUBLIC ${runner_folder})
target_include_directories(player-base PRIVATE ${LIBRARIES_INCLUDE_DIRS})
target_link_libraries(player-base PUBLIC cuda-image)
target_compile_options(player-base PRIVATE -ffunction-sections -fdata-sections)

read_as_literal(cuda/checksum_kernel.ptx ptx)
file(CONFIGURE OUTPUT generated/checksum_ptx.h
     CONTENT "__extension__ static const char checksum_ptx[] = @ptx@;\n" @ONLY)

file(GLOB player_sources CONFIGURE_DEPENDS *.c cuda/*.c)
add_executable(replay-player ${player_sources})
target_include_directories(replay-player PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
if(OPENCL_HEADERS)
  file(GLOB opencl_sources CONFIGURE_DEPENDS opencl/*.c)
  target_sources(replay-player PRIVATE ${opencl_sources})
  target_sources(player-base PRIVATE ${runner_folder}/probe/opencl/errors.c)
  target_include_directories(player-base SYSTEM PUBLIC ${OPENCL_HEADERS})
  target_compile_definitions(replay-player PRIVATE WITH_OPENCL)
else()
  message(WARNING "No OpenCL headers (opencl-c-headers), so `play` and `explain` take only CUDA")
endif()
target_link_options(replay-player PRIVATE LINKER:--gc-sections LINKER:--as-needed)
target_link_libraries(replay-player PRIVATE player-base ${ZSTD} ${XXHASH} jansson m ${CMAKE_DL_LIBS})
set_target_properties(replay-player PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/boinc-replay)
install(TARGETS replay-player DESTINATION lib/boinc-replay)
add_dependencies(boinc-replay replay-player)
