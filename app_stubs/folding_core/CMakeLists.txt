set(protocol files.c host.c words.c)
add_executable(folding-core core.c arithmetic.c ${protocol})

if(MINGW_x86_64)
  set(others arithmetic.c ${protocol})
  list(TRANSFORM others PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_windows_file(${bin}/folding-core.exe x86_64 core.c NEEDS ${others})
  # With the word `spin`, this one spends its time in a DLL.
  add_windows_file(${bin}/folding-core-driver.exe x86_64 core.c -DWITH_DRIVER
                   NEEDS ${others} ${bin}/driver.dll)
  add_dependencies(windows-folding-core-driver.exe windows-driver.dll)
endif()

# The folder is laid out as a real core's is, with OpenMM beside the program.
set(OPENMM_DIR "" CACHE PATH "Where OpenMM is installed, for a stand-in core that simulates")
if(OPENMM_DIR)
  enable_language(CXX)
  set(folder ${PROJECT_BINARY_DIR}/openmm-core)
  # conda-forge's OpenMM needs a newer C++ library than some systems have, and brings it along.
  file(GLOB libraries ${OPENMM_DIR}/lib/libOpenMM.so ${OPENMM_DIR}/lib/libstdc++.so.6)
  file(GLOB plugins ${OPENMM_DIR}/lib/plugins/libOpenMM*.so)
  list(FILTER plugins INCLUDE REGEX "libOpenMM(CPU|CUDA|OpenCL)\\.so$")
  file(COPY ${libraries} ${plugins} DESTINATION ${folder} FOLLOW_SYMLINK_CHAIN)
  add_executable(folding-core-openmm core.c openmm.cpp ${protocol})
  target_include_directories(folding-core-openmm SYSTEM PRIVATE ${OPENMM_DIR}/include)
  target_compile_features(folding-core-openmm PRIVATE cxx_std_14)
  target_link_libraries(folding-core-openmm ${libraries})
  set_target_properties(folding-core-openmm PROPERTIES OUTPUT_NAME FahCore_27 SKIP_BUILD_RPATH ON
                        RUNTIME_OUTPUT_DIRECTORY ${folder})
endif()
