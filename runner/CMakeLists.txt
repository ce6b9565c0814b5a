pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  libxml-2.0 icu-uc zlib libarchive jansson nettle libdw libelf libseccomp
                  sqlite3)
# Only the encoding detector is used, and loading the whole shared library adds 1 ms to every run.
find_library(ICU_I18N NAMES libicui18n.a icui18n REQUIRED)
# These are linked statically, so that a driver in the player can bring its own versions of them.
find_library(ZSTD NAMES libzstd.a zstd REQUIRED)
find_library(LZ4 NAMES liblz4.a lz4 REQUIRED)
find_library(XXHASH NAMES libxxhash.a xxhash REQUIRED)

function(read_as_literal file variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${bytes}")
  set(${variable} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

# The profiles are compiled in, because a binary that had lost them would silently check less.
file(GLOB profiles CONFIGURE_DEPENDS task/profiles/*.json)
set(literals "")
foreach(profile IN LISTS profiles)
  read_as_literal(${profile} literal)
  string(APPEND literals "    ${literal},\n")
endforeach()
file(CONFIGURE OUTPUT generated/builtin_profiles.h
     CONTENT "static const char *const builtin_profiles[] = {\n@literals@};\n" @ONLY)

read_as_literal(report/page.css css)
read_as_literal(report/page.js js)
file(CONFIGURE OUTPUT generated/page_assets.h
     CONTENT "static const char page_css[] = @css@;\nstatic const char page_js[] = @js@;\n" @ONLY)

# Each file becomes an array that is named after it.
function(embed_fixed_text header)
  set(literals "")
  foreach(file IN LISTS ARGN)
    read_as_literal(${file} literal)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    string(APPEND literals "static const char ${name}[] = ${literal};\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${header} CONTENT "@literals@" @ONLY)
endfunction()

file(GLOB fixed_text CONFIGURE_DEPENDS reproducer/fixed_text/* reproducer/value_rule.[ch])
embed_fixed_text(reproducer_text.h ${fixed_text})
file(GLOB cuda_fixed_text CONFIGURE_DEPENDS
     snapshot/fixed_text/* reproducer/fixed_text/common.[ch] reproducer/value_rule.[ch])
embed_fixed_text(cuda_reproducer_text.h ${cuda_fixed_text})

file(GLOB sources CONFIGURE_DEPENDS */*.c runtime/*/*.c)
list(FILTER sources EXCLUDE REGEX "/(cli/main|probe/[^/]*).c$")
add_library(runner STATIC ${sources})
set_source_files_properties(bundle/host.c PROPERTIES
                            COMPILE_DEFINITIONS BOINC_REPLAY_VERSION="${PROJECT_VERSION}")
target_include_directories(runner PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# The C++ runtime is there for its demangler and for ICU.
target_link_libraries(runner PUBLIC ${ICU_I18N} ${ZSTD} ${LZ4} ${XXHASH} PkgConfig::LIBRARIES m
                                    ${CMAKE_DL_LIBS} -l:libstdc++.so.6)
# Otherwise the system's zstd, which libarchive loads, would be made to call parts of our copy.
target_link_options(runner INTERFACE LINKER:--exclude-libs,libzstd.a:liblz4.a:libxxhash.a)
if(SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # -O1 compiles a third faster than -O2, and removes fewer of the accesses that are to be checked.
  target_compile_options(runner PUBLIC ${sanitizers} -O1)
  target_link_options(runner PUBLIC ${sanitizers})
endif()

add_executable(boinc-replay cli/main.c)
target_compile_definitions(boinc-replay PRIVATE BOINC_REPLAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(boinc-replay PRIVATE runner)

# It links nothing but the C library, so that a driver finds only the app's libraries beside it.
add_executable(driver-query driver/program/main.c driver/query.c)
target_include_directories(driver-query PRIVATE .)
target_link_libraries(driver-query PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(driver-query PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/boinc-replay)
install(TARGETS driver-query DESTINATION lib/boinc-replay)
add_dependencies(boinc-replay driver-query)

# This copy is for the player and the probes. It exports nothing, since an app or a driver may have
# its own LZ4 and zstd.
file(GLOB image_sources CONFIGURE_DEPENDS cuda_image/*.c)
add_library(cuda-image STATIC ${image_sources})
target_include_directories(cuda-image PUBLIC .)
target_link_libraries(cuda-image PUBLIC ${ZSTD} ${LZ4} ${CMAKE_DL_LIBS})
target_link_options(cuda-image INTERFACE LINKER:--exclude-libs,libzstd.a:liblz4.a)
set_target_properties(cuda-image PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

add_subdirectory(probe)
add_subdirectory(player/program)

# Nothing links these. They are compiled so that a mistake in them shows here, and not in a reproducer.
if(OPENCL_HEADERS)
  add_library(reproducer-text OBJECT ${fixed_text})
  target_include_directories(reproducer-text PRIVATE .)
  target_include_directories(reproducer-text SYSTEM PRIVATE ${OPENCL_HEADERS})
endif()
add_library(cuda-reproducer-text OBJECT ${cuda_fixed_text})
target_include_directories(cuda-reproducer-text PRIVATE .)

# The binary finds its files in ../lib, so neither folder can be renamed.
install(TARGETS boinc-replay DESTINATION bin)
install(FILES ${profiles} DESTINATION ${CMAKE_INSTALL_DOCDIR}/profiles)

foreach(machine x86_64 i686)
  set(bridge ${PROJECT_BINARY_DIR}/lib/boinc-replay/bridge-${machine}.exe)
  if(MINGW_${machine})
    add_windows_file(${bridge} ${machine} runtime/wine/bridge/bridge.c -municode)
    install(FILES ${bridge} DESTINATION lib/boinc-replay)
  endif()
endforeach()
