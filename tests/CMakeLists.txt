find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
# NVIDIA's own occupancy calculator is a header. Where a toolkit is installed, it is an oracle.
find_path(CUDA_OCCUPANCY_DIR cuda_occupancy.h PATHS /usr/local/cuda/include ENV CUDA_PATH
          PATH_SUFFIXES include)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/fuzz\\.cpp$")
add_executable(ppt_tests ${test_sources})
target_link_libraries(ppt_tests PRIVATE ppt::ppt Catch2::Catch2 fmt::fmt rapidcheck)
target_compile_options(ppt_tests PRIVATE -O1 -Wno-missing-field-initializers)
set_source_files_properties(emulator/sass/cubin_test.cpp toolchain/image_test.cpp
                            device/module_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            PPT_CUBINS="${CMAKE_CURRENT_SOURCE_DIR}/emulator/sass/cubins")
set_source_files_properties(core/hardware/gpu_keys_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            PPT_GPU_MANUAL="${PROJECT_SOURCE_DIR}/docs/gpus.md")
if(CUDA_OCCUPANCY_DIR)
  target_include_directories(ppt_tests SYSTEM PRIVATE ${CUDA_OCCUPANCY_DIR})
endif()

# The program on MPICH, beside the one on the default MPI.
find_path(MPICH_INCLUDE_DIR mpich/mpi.h)
find_library(MPICH_LIBRARY mpich)
if(MPICH_INCLUDE_DIR AND MPICH_LIBRARY)
  add_executable(ppt_mpich ${mpi_sources})
  set_target_properties(ppt_mpich PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(ppt_mpich SYSTEM PRIVATE ${MPICH_INCLUDE_DIR}/mpich)
  target_compile_definitions(ppt_mpich PRIVATE MPICH_SKIP_MPICXX)
  target_link_libraries(ppt_mpich PRIVATE ppt_cli ${MPICH_LIBRARY})
endif()

include(Catch)
catch_discover_tests(ppt_tests PROPERTIES LABELS quick SKIP_REGULAR_EXPRESSION "Skipped:")

# The label `quick` marks what runs in two minutes on two cores: all unit tests, and these files of
# whole-program tests. A name that no file has is an error.
set(quick_program_tests
    analysis/test_exports.py
    analysis/test_ncu_reports.py
    device/test_streams.py
    drivers/cublas/test_lt.py
    drivers/cublas/test_stand_in.py
    drivers/cuda/test_graphs.py
    drivers/cuda/test_runtime.py
    drivers/cudnn/test_cudnn.py
    drivers/files/test_outputs.py
    drivers/files/test_received_traces.py
    drivers/files/test_trace_folders.py
    drivers/launcher/test_run.py
    drivers/python/test_package.py
    drivers/test_calibrate.py
    drivers/test_cli.py
    drivers/test_compare.py
    drivers/test_compare_program.py
    drivers/test_completion.py
    drivers/test_configs_import.py
    drivers/test_convert.py
    drivers/test_diff.py
    drivers/test_endings.py
    drivers/test_limits.py
    drivers/test_mpi_launchers.py
    drivers/test_saved_files.py
    libraries/blas/test_logs.py
    programs/test_faults.py
    reports/test_page.py
    reports/test_timeline.py
    test_docs.py
    test_layers.py)

# Whole-program tests, a CTest entry for each file.
file(GLOB_RECURSE program_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS program_tests)
  add_test(NAME ${file} COMMAND ${PYTEST} -q -p no:cacheprovider ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${file} PROPERTIES
    ENVIRONMENT "PPT_PROGRAM=$<TARGET_FILE:ppt_program>;PYTHONDONTWRITEBYTECODE=1"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
set_tests_properties(${quick_program_tests} PROPERTIES LABELS quick)
