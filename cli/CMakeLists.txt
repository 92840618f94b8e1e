find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(spirv_cross_c_shared REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(conformance)

add_executable(gcnspv)
gcnspv_sources(gcnspv *.cpp convert/*.cpp)
# The suite is not optimised. Linked first, it would supply the inline functions that others share.
target_link_libraries(gcnspv PRIVATE gcnspv_vulkan gcnspv_pipelines gcnspv_core gcnspv_conformance)
target_link_libraries(gcnspv PRIVATE PNG::PNG CLI11::CLI11)
target_link_libraries(gcnspv PRIVATE gcnspv_listing gcnspv_store spirv-cross-c-shared)
set_target_properties(gcnspv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The report's style and script are part of the program.
file(READ convert/page/report.css page_style)
file(READ convert/page/report.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS convert/page/report.css convert/page/report.js)
configure_file(convert/page/page_files.hpp.in page/page_files.hpp @ONLY)
target_include_directories(gcnspv SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page)
target_link_libraries(gcnspv PRIVATE ZLIB::ZLIB)
if(NOT MSVC)
  # CLI11 takes long to optimise, and runs once.
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
