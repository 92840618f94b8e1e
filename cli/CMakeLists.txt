find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(spirv_cross_c_shared REQUIRED)

add_subdirectory(conformance)

add_executable(gcnspv)
gcnspv_sources(gcnspv *.cpp convert/*.cpp)
# The suite is not optimised. Linked first, it would supply the inline functions that others share.
target_link_libraries(gcnspv PRIVATE gcnspv_vulkan gcnspv_pipelines gcnspv_core gcnspv_conformance)
target_link_libraries(gcnspv PRIVATE PNG::PNG CLI11::CLI11)
target_link_libraries(gcnspv PRIVATE gcnspv_listing gcnspv_store spirv-cross-c-shared)
set_target_properties(gcnspv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT MSVC)
  # CLI11 takes long to optimise, and runs once.
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
