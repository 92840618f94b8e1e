gcnspv_library(gcnspv_core GLOBS *.cpp lookup/*.cpp api/boundary.cpp
  USES gcnspv_gcn gcnspv_spv gcnspv_transform)
target_include_directories(gcnspv_core PUBLIC include)
target_link_libraries(gcnspv_core PRIVATE ${gcnspv_xxhash})

# Stored translations are used only by a translator that was built from the same source.
set(patterns ir/* gcn/* spv/* transform/* emulator-hooks/lookup/*)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE translator_sources CONFIGURE_DEPENDS ${patterns})
file(GLOB pass_list_sources CONFIGURE_DEPENDS *.?pp)
list(APPEND translator_sources ${pass_list_sources})
list(JOIN translator_sources "\n" lines)
file(CONFIGURE OUTPUT translator_sources.txt CONTENT "${lines}" @ONLY)
add_custom_command(OUTPUT translator_id.cpp
  COMMAND ${CMAKE_COMMAND} -DLIST=translator_sources.txt -DOUTPUT=translator_id.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/lookup/translator_id.cmake
  DEPENDS ${translator_sources} VERBATIM)
target_sources(gcnspv_core PRIVATE translator_id.cpp)

gcnspv_library(gcnspv_core_api GLOBS api/core.cpp api/coherence.cpp api/heap.cpp USES gcnspv_core)
target_compile_definitions(gcnspv_core_api PUBLIC GCNSPV_VERSION="${PROJECT_VERSION}")

if(NOT GCNSPV_BUILD_VULKAN)
  return()
endif()

# All that the installed cache needs of cases: a capture writes one.
gcnspv_library(gcnspv_case_writer
  GLOBS cases/draw.cpp cases/format_case.cpp cases/register_names.cpp
  USES gcnspv_core ${gcnspv_json})
add_subdirectory(store)

gcnspv_library(gcnspv_pipelines GLOBS vulkan/*.cpp host/*.cpp
  USES gcnspv_case_writer gcnspv_core gcnspv_spv_tools gcnspv_store Threads::Threads ${gcnspv_vulkan_headers})
gcnspv_library(gcnspv_vulkan_api GLOBS api/vulkan.cpp USES gcnspv_core_api gcnspv_pipelines)

set(gcnspv_REFERENCE_HOST_DIR ${CMAKE_CURRENT_SOURCE_DIR}/reference-host CACHE INTERNAL "")

if(NOT GCNSPV_BUILD_PROGRAM)
  return()
endif()

# The case runner, for the command line and the tests. It opens a device of its own.
gcnspv_library(gcnspv_cases
  GLOBS cases/*backend.cpp cases/json_field.cpp cases/parse_case.cpp
  USES gcnspv_case_writer)
add_subdirectory(reference-host)
target_compile_options(gcnspv_reference_host PRIVATE
  $<TARGET_PROPERTY:gcnspv_options,INTERFACE_COMPILE_OPTIONS>)
gcnspv_library(gcnspv_vulkan GLOBS executor/*.cpp
  USES gcnspv_cases gcnspv_reference_host gcnspv_vulkan_api)
