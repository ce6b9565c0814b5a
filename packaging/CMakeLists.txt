add_executable(write-man-page write_man_page.c)
target_compile_definitions(write-man-page PRIVATE BOINC_REPLAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(write-man-page PRIVATE runner)
add_custom_command(OUTPUT boinc-replay.1 COMMAND write-man-page > boinc-replay.1
                   DEPENDS write-man-page)
add_custom_target(man-page ALL DEPENDS boinc-replay.1)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/boinc-replay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME boinc-replay
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ../README.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The boinc-replay authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Replay a BOINC work unit outside the client")
set(CPACK_PACKAGE_DESCRIPTION "Runs a stock BOINC app under any profiler or tracer, checks its \
results,\nfinds and bisects hangs, and runs regressions over saved work units.")
set(CPACK_PACKAGE_FILE_NAME boinc-replay-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS bubblewrap)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd, podman, strace, wine")
include(CPack)
