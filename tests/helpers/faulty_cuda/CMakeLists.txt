# This empty library only gives the faulty one the name of what it depends on.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int Nothing;\n")
add_library(cuda-wrapped SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(cuda-wrapped PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_cuda_driver(faulty-cuda faults.c hooks.c memory.c ../cuda_emulator/settings_file.c)
target_include_directories(faulty-cuda PRIVATE ../cuda_emulator)
target_link_libraries(faulty-cuda PRIVATE -Wl,--no-as-needed cuda-wrapped)
# Unlike the newer kind of path, this one comes before LD_LIBRARY_PATH, where other copies may be.
target_link_options(faulty-cuda PRIVATE -Wl,--disable-new-dtags)
set_target_properties(faulty-cuda PROPERTIES C_VISIBILITY_PRESET hidden
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
