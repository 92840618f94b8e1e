find_package(GTest REQUIRED)
find_package(PNG REQUIRED)

# One program and one CTest entry for each folder of tests.
function(gcnspv_test_suite folder)
  string(MAKE_C_IDENTIFIER ${folder}_tests name)
  add_executable(${name})
  gcnspv_sources(${name} ${folder}/*.cpp)
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${ARGN})
  if(NOT MSVC)
    # Optimising test bodies costs far more time than it saves.
    target_compile_options(${name} PRIVATE -O0)
  endif()
  add_test(NAME ${folder} COMMAND ${name})
endfunction()

find_program(GCNSPV_LLVM_MC NAMES llvm-mc-19 llvm-mc REQUIRED)
find_program(GCNSPV_LLVM_OBJCOPY NAMES llvm-objcopy-19 llvm-objcopy REQUIRED)
gcnspv_library(gcnspv_test_assembler GLOBS support/assembler.cpp USES gcnspv_ir)
target_compile_definitions(gcnspv_test_assembler PRIVATE
  GCNSPV_LLVM_MC="${GCNSPV_LLVM_MC}" GCNSPV_LLVM_OBJCOPY="${GCNSPV_LLVM_OBJCOPY}")

gcnspv_library(gcnspv_test_support
  GLOBS support/case_builder.cpp support/device.cpp support/process.cpp
  USES gcnspv_test_assembler gcnspv_vulkan)
target_compile_definitions(gcnspv_test_support PRIVATE GCNSPV_GLSLANG="${GCNSPV_GLSLANG}")
target_compile_options(gcnspv_test_support PRIVATE -O0)

gcnspv_test_suite(gcn gcnspv_listing gcnspv_cases gcnspv_test_assembler)
gcnspv_test_suite(ir gcnspv_ir gcnspv_test_graphs)
gcnspv_test_suite(emulator-hooks gcnspv_test_support)

gcnspv_test_suite(cli gcnspv_test_support PNG::PNG)
add_dependencies(cli_tests gcnspv)
target_compile_definitions(cli_tests PRIVATE
  GCNSPV_PROGRAM="$<TARGET_FILE:gcnspv>" GCNSPV_PYTHON="${Python3_EXECUTABLE}"
  GCNSPV_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

add_test(NAME example-listings
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/examples/make_cases.py --check
          --llvm-mc ${GCNSPV_LLVM_MC} --llvm-objcopy ${GCNSPV_LLVM_OBJCOPY})

gcnspv_library(gcnspv_test_graphs GLOBS structurize/oracle/*.cpp
  USES gcnspv_transform gcnspv_spv gcnspv_spv_tools)
gcnspv_test_suite(structurize gcnspv_test_graphs gcnspv_test_support)

find_package(benchmark REQUIRED)
add_executable(structurize_bench bench/structurize_bench.cpp)
target_link_libraries(structurize_bench PRIVATE gcnspv_test_graphs benchmark::benchmark)

gcnspv_library(gcnspv_workloads GLOBS bench/workload.cpp USES gcnspv_test_support)
target_compile_definitions(gcnspv_workloads PRIVATE
  GCNSPV_WORKLOADS="${CMAKE_CURRENT_SOURCE_DIR}/bench/workloads")
target_compile_options(gcnspv_workloads PRIVATE -O0)
add_executable(workload_bench bench/workload_bench.cpp)
target_link_libraries(workload_bench PRIVATE gcnspv_workloads benchmark::benchmark)
target_compile_options(workload_bench PRIVATE -O0)

find_package(SQLite3 REQUIRED)
gcnspv_test_suite(store gcnspv_store gcnspv_test_support SQLite::SQLite3)
add_dependencies(store_tests gcnspv)
target_compile_definitions(store_tests PRIVATE
  GCNSPV_RELEASED_CACHES="${CMAKE_CURRENT_SOURCE_DIR}/store/caches-0.1.0"
  GCNSPV_PROGRAM="$<TARGET_FILE:gcnspv>" GCNSPV_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
add_executable(store_bench bench/store_bench.cpp)
target_link_libraries(store_bench PRIVATE gcnspv_store gcnspv_test_support benchmark::benchmark)

gcnspv_library(gcnspv_random_programs GLOBS fuzz/differential.cpp fuzz/float_program.cpp
  fuzz/p*.cpp fuzz/random_program.cpp
  USES gcnspv_test_support)
add_executable(fuzz_programs fuzz/main.cpp)
target_link_libraries(fuzz_programs PRIVATE gcnspv_random_programs gcnspv_vulkan)

gcnspv_library(gcnspv_test_guest GLOBS support/guest.cpp USES gcnspv_test_support gcnspv_vulkan_api)
gcnspv_test_suite(api gcnspv_test_guest)
add_dependencies(api_tests gcnspv)
target_compile_definitions(api_tests PRIVATE GCNSPV_PROGRAM="$<TARGET_FILE:gcnspv>")
gcnspv_test_suite(rings gcnspv_test_guest gcnspv_conformance)
add_dependencies(rings_tests gcnspv)
target_compile_definitions(rings_tests PRIVATE GCNSPV_PROGRAM="$<TARGET_FILE:gcnspv>")
add_executable(lookup_bench bench/lookup_bench.cpp api/texture_tables.cpp)
target_link_libraries(lookup_bench PRIVATE gcnspv_test_guest benchmark::benchmark)
add_executable(calls_bench bench/calls_bench.cpp)
target_link_libraries(calls_bench PRIVATE gcnspv_vulkan_api benchmark::benchmark_main)
add_executable(frame_bench bench/frame_bench.cpp)
target_link_libraries(frame_bench PRIVATE gcnspv_test_guest benchmark::benchmark)
add_executable(cold_bench bench/cold_bench.cpp)
target_link_libraries(cold_bench PRIVATE gcnspv_test_guest benchmark::benchmark)
find_package(spirv_cross_c_shared REQUIRED)
add_executable(module_stats bench/module_stats.cpp)
target_link_libraries(module_stats PRIVATE gcnspv_vulkan spirv-cross-c-shared)
target_compile_options(module_stats PRIVATE -O0)
add_executable(translation_bench bench/translation_bench.cpp)
target_link_libraries(translation_bench PRIVATE gcnspv_test_guest benchmark::benchmark)

# Every build compiles the libFuzzer targets. Only that of .ci/fuzz.py can link them.
find_package(VulkanHeaders REQUIRED)
gcnspv_library(gcnspv_fuzz_targets GLOBS fuzz/targets/*.cpp
  USES gcnspv_cases gcnspv_listing gcnspv_spv_tools Vulkan::Headers)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  # The one file, and not its whole library, which would take minutes to build.
  add_executable(fuzz_targets ${PROJECT_SOURCE_DIR}/emulator-hooks/host/records.cpp)
  target_link_libraries(fuzz_targets PRIVATE gcnspv_fuzz_targets -fsanitize=fuzzer)
endif()

gcnspv_test_suite(transform gcnspv_transform)
gcnspv_test_suite(wave gcnspv_test_support gcnspv_random_programs)
gcnspv_test_suite(vector-alu gcnspv_test_support gcnspv_random_programs)
gcnspv_test_suite(graphics gcnspv_test_support gcnspv_conformance)

find_program(GCNSPV_CLANG NAMES clang-19 clang REQUIRED)
find_file(GCNSPV_LIBCLC bonaire-amdgcn--.bc PATH_SUFFIXES lib/clc share/clc REQUIRED)
gcnspv_test_suite(memory gcnspv_test_support)
target_compile_definitions(memory_tests PRIVATE GCNSPV_CLANG="${GCNSPV_CLANG}"
  GCNSPV_LIBCLC="${GCNSPV_LIBCLC}" GCNSPV_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/memory/kernels")

add_executable(coverage_page coverage/coverage_page.cpp)
target_link_libraries(coverage_page PRIVATE gcnspv_conformance gcnspv_vulkan)
add_test(NAME coverage-page COMMAND sh -c "\"$0\" | diff \"$1\" -"
  $<TARGET_FILE:coverage_page> ${PROJECT_SOURCE_DIR}/docs/instructions.md)
add_test(NAME passes COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/transform/check_passes.py $<TARGET_FILE:gcnspv>)
add_test(NAME walk-throughs COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/docs/run_pages.py $<TARGET_FILE:gcnspv>)
add_test(NAME report-page COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/cli/check_page.py $<TARGET_FILE:gcnspv>)
set_tests_properties(report-page PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME conformance COMMAND gcnspv conform --validation-layer)
add_test(NAME archive
  COMMAND ${PROJECT_SOURCE_DIR}/cli/conformance/archive/check.sh $<TARGET_FILE:gcnspv>)

if(LINUX)
  add_subdirectory(devices)
endif()
