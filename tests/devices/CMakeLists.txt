# What `run` puts round a driver. It looks for libNAME.so in this build folder.
function(gcnspv_shim name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "GLOBS;USES")
  add_library(${name} MODULE)
  gcnspv_sources(${name} ${arg_GLOBS})
  target_link_libraries(${name} PRIVATE gcnspv_options ${CMAKE_DL_LIBS} ${arg_USES})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

add_library(gcnspv_driver_wrapper OBJECT wrapper/wrapper.cpp)
target_link_libraries(gcnspv_driver_wrapper PUBLIC gcnspv_options gcnspv_ir Vulkan::Headers)
target_include_directories(gcnspv_driver_wrapper PUBLIC ${PROJECT_SOURCE_DIR}/emulator-hooks/include)
set_target_properties(gcnspv_driver_wrapper PROPERTIES POSITION_INDEPENDENT_CODE ON)

gcnspv_library(gcnspv_radeon_gpu GLOBS radeon/gpu/*.cpp USES gcnspv_gcn emulator_pm4)
set_target_properties(gcnspv_radeon_gpu PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
gcnspv_test_suite(radeon gcnspv_radeon_gpu gcnspv_test_assembler)
gcnspv_shim(software_radeon GLOBS radeon/kernel/*.cpp radeon/software/*.cpp USES gcnspv_radeon_gpu)
gcnspv_shim(guest_radeon GLOBS radeon/kernel/*.cpp radeon/guest/*.cpp USES emulator_gpu gcnspv_ir)
# Preloaded, volk's pointers would take the place of the loader's functions.
target_link_options(guest_radeon PRIVATE LINKER:--exclude-libs,ALL)
gcnspv_test_suite(guest emulator_gpu gcnspv_test_assembler)
target_sources(guest_tests PRIVATE radeon/guest/statistics.cpp)
add_test(NAME race-report COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/race_test.py)
gcnspv_shim(radeon_wrapper GLOBS radeon/wrapper/*.cpp USES gcnspv_spv gcnspv_driver_wrapper)
gcnspv_shim(device_mask GLOBS masks/*.cpp USES gcnspv_driver_wrapper)

gcnspv_shim(intel_shim GLOBS intel/*.cpp)
find_path(GCNSPV_LIBDRM_DIR i915_drm.h PATH_SUFFIXES libdrm REQUIRED)
target_include_directories(intel_shim SYSTEM PRIVATE ${GCNSPV_LIBDRM_DIR})

add_executable(swiftshader_faults swiftshader/faults_test.cpp)
target_link_libraries(swiftshader_faults PRIVATE GTest::gtest_main gcnspv_test_support)
target_compile_options(swiftshader_faults PRIVATE -O0)
add_test(NAME swiftshader-faults COMMAND swiftshader_faults)
