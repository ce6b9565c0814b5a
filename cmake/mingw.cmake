# Windows programs are one file each, so they need no second toolchain set-up.
foreach(machine x86_64 i686)
  find_program(MINGW_${machine} ${machine}-w64-mingw32-gcc)
endforeach()

# add_windows_file(OUTPUT MACHINE SOURCE [OPTIONS...] [NEEDS FILE...])
function(add_windows_file output machine source)
  cmake_parse_arguments(PARSE_ARGV 3 given "" "" NEEDS)
  get_filename_component(name ${output} NAME)
  get_filename_component(folder ${output} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output} DEPENDS ${source} ${given_NEEDS}
                     COMMAND ${MINGW_${machine}} -std=c17 -O1 -s ${warnings} ${given_UNPARSED_ARGUMENTS}
                             -o ${output} ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${given_NEEDS})
  add_custom_target(windows-${name} ALL DEPENDS ${output})
endfunction()
