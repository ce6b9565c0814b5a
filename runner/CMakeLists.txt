pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  libxml-2.0 zlib libarchive jansson nettle libdw libelf)

# The profiles are compiled in: a binary that had lost them would quietly check less.
file(GLOB profiles CONFIGURE_DEPENDS task/profiles/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
set(literals "")
foreach(profile IN LISTS profiles)
  file(READ ${profile} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${bytes}")
  string(APPEND literals "    \"${escaped}\",\n")
endforeach()
file(CONFIGURE OUTPUT generated/builtin_profiles.h
     CONTENT "static const char *const builtin_profiles[] = {\n@literals@};\n" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/(cli/main|probe/[^/]*).c$")
add_library(runner STATIC ${sources})
target_include_directories(runner PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# The C++ runtime is there for its demangler alone.
target_link_libraries(runner PUBLIC PkgConfig::LIBRARIES m ${CMAKE_DL_LIBS} -l:libstdc++.so.6)
if(SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(runner PUBLIC ${sanitizers})
  target_link_options(runner PUBLIC ${sanitizers})
endif()

add_executable(boinc-replay cli/main.c)
target_compile_definitions(boinc-replay PRIVATE BOINC_REPLAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(boinc-replay PRIVATE runner)

add_subdirectory(probe)

install(TARGETS boinc-replay)
install(FILES ${profiles} DESTINATION ${CMAKE_INSTALL_DOCDIR}/profiles)
