include_directories(${PROJECT_SOURCE_DIR}/runner)
set(folder ${PROJECT_BINARY_DIR}/cuda-calls)
set(modules ${PROJECT_BINARY_DIR}/cuda-modules)

add_library(odd-cuda-driver SHARED odd_driver.c)
set_target_properties(odd-cuda-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${folder})
add_library(odd-cuda-calls OBJECT odd_app.c)
# The second has an RPATH, which comes before LD_LIBRARY_PATH.
foreach(name odd-cuda-app odd-cuda-app-rpath)
  add_executable(${name} $<TARGET_OBJECTS:odd-cuda-calls>)
  target_link_libraries(${name} odd-cuda-driver ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:-z,now,--enable-new-dtags)
endforeach()
target_link_options(odd-cuda-app-rpath PRIVATE LINKER:--disable-new-dtags)

add_emulated_module(rival rival.c)
add_custom_target(cuda-calls DEPENDS odd-cuda-app odd-cuda-app-rpath)

function(add_wrapper name fatbin)
  add_library(${name}-wrapper MODULE wrapper.c)
  target_compile_definitions(${name}-wrapper PRIVATE FATBIN="${modules}/${fatbin}" ${ARGN})
  # ccache would not see a change in the files that the assembler includes.
  set_target_properties(${name}-wrapper PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${folder} C_COMPILER_LAUNCHER "")
  add_dependencies(${name}-wrapper kernels-module rival-module)
  add_dependencies(cuda-calls ${name}-wrapper)
endfunction()

set_property(SOURCE wrapper.c PROPERTY OBJECT_DEPENDS ${modules}/kernels.fatbin
             ${modules}/rival.fatbin)
add_wrapper(linked kernels.fatbin INPUT="${modules}/kernels.no-ptx.fatbin")
add_wrapper(twin kernels.no-ptx.fatbin)
add_wrapper(rival rival.fatbin)
