find_package(GTest REQUIRED)

# One program and one CTest entry for each folder of tests.
function(gcnspv_test_suite folder)
  string(MAKE_C_IDENTIFIER ${folder}_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${ARGN})
  if(NOT MSVC)
    # Optimising test bodies costs far more time than it saves.
    target_compile_options(${name} PRIVATE -O0)
  endif()
  add_test(NAME ${folder} COMMAND ${name})
endfunction()

gcnspv_test_suite(ir gcnspv_ir)
