# Each example is a project of its own. Here they are built against this tree, and tested.
add_subdirectory(emulator)
add_subdirectory(translate-shader)
get_target_property(warnings gcnspv_options INTERFACE_COMPILE_OPTIONS)
if(warnings)
  foreach(target emulator emulator_pm4 emulator_gpu)
    target_compile_options(${target} PRIVATE ${warnings})
  endforeach()
  target_compile_options(translate-shader PRIVATE ${warnings} -Wpedantic)
endif()
set_target_properties(emulator emulator_pm4 emulator_gpu PROPERTIES
  UNITY_BUILD ${GCNSPV_UNITY} UNITY_BUILD_BATCH_SIZE 0)

set(check Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/examples/check_examples.py)
add_test(NAME example-emulator
  COMMAND ${check} --emulator $<TARGET_FILE:emulator> --gcnspv $<TARGET_FILE:gcnspv>)
add_test(NAME example-translate-shader
  COMMAND ${check} --translate-shader $<TARGET_FILE:translate-shader>)
