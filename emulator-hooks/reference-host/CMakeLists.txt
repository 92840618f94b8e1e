# The reference host. It sees only gcnspv's public headers, and leaves linking gcnspv to its user.
if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()
find_path(GCNSPV_VOLK_DIR volk.c REQUIRED)
find_program(GCNSPV_GLSLANG NAMES glslangValidator glslang REQUIRED)

add_custom_command(OUTPUT sample_copier_spirv.h
  COMMAND ${GCNSPV_GLSLANG} --quiet --target-env vulkan1.1 --vn sampleCopierSpirv
          -o sample_copier_spirv.h ${CMAKE_CURRENT_SOURCE_DIR}/sample_copier.comp
  DEPENDS sample_copier.comp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gcnspv_reference_host STATIC ${sources} sample_copier_spirv.h)
set_target_properties(gcnspv_reference_host PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD "${GCNSPV_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(gcnspv_reference_host PUBLIC cxx_std_20)
target_include_directories(gcnspv_reference_host
  PUBLIC .. $<TARGET_PROPERTY:gcnspv::vulkan,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(gcnspv_reference_host SYSTEM
  PUBLIC ${GCNSPV_VOLK_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gcnspv_reference_host PUBLIC fmt::fmt ${CMAKE_DL_LIBS})
