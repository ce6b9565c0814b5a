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
