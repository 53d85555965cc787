# libcuda.so.1 holds the one device, and stands in for CUDA's driver and for most of its runtime.
# The stand-ins for libcudart.so.12 and .13 add what differs between them. None needs CUDA to build.

# A library in lib/ppt. It exports the symbols that match `patterns`, with `version` if one is given.
function(add_stand_in target file version patterns)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "${version} { global: ${patterns}; local: *; };\n")
  add_library(${target} MODULE ${ARGN})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file} PREFIX "" SUFFIX "" LINK_DEPENDS ${exports}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ppt)
  target_link_options(${target} PRIVATE
    LINKER:-soname,${file} LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:-z,defs
    LINKER:-Bsymbolic)
endfunction()

# Lets a stand-in reach the device. The library goes by its exact name, since of a path that does
# not exist yet CMake makes -lcuda, which is NVIDIA's.
function(link_device target)
  target_link_directories(${target} PRIVATE $<TARGET_FILE_DIR:cuda>)
  target_link_libraries(${target} PRIVATE -l:libcuda.so.1)
  add_dependencies(${target} cuda)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp)
add_stand_in(cuda libcuda.so.1 "" "cu*; __cuda*; ppt*; InitializeInjectionNvtx2" ${sources})
target_link_libraries(cuda PRIVATE ppt_link ppt::ppt Boost::headers fmt::fmt ${CMAKE_DL_LIBS})
# A library with a static runtime does not link this one, and yet may call it from a constructor.
target_link_options(cuda PRIVATE LINKER:-z,initfirst)
# call.cpp says why __cxa_atexit is wrapped, and real_clock.cpp why the others are.
target_link_options(cuda PRIVATE LINKER:--wrap=__cxa_atexit LINKER:--wrap=clock_gettime
  LINKER:--wrap=nanosleep LINKER:--wrap=_ZNSt6chrono3_V212steady_clock3nowEv)

foreach(major 12 13)
  add_stand_in(cudart${major} libcudart.so.${major} libcudart.so.${major} "cuda*; __cuda*"
               versions/cuda${major}.cpp)
  link_device(cudart${major})
  add_dependencies(ppt_program cudart${major})
endforeach()
