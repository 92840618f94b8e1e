# The libraries that hosts link. They are made of the objects of the internal ones, so nothing is
# compiled twice and no internal flag or include folder reaches a host.

# Adds gcnspv::NAME. Only the target API defines exported functions.
function(gcnspv_public_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;API" "PARTS;HEADERS")
  set(target gcnspv_public_${name})
  add_library(${target})
  add_library(gcnspv::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME ${arg_FILE} LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  foreach(part ${arg_API} ${arg_PARTS})
    set_target_properties(${part} PROPERTIES
      POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
  endforeach()

  set(include ${PROJECT_SOURCE_DIR}/emulator-hooks/include)
  list(TRANSFORM arg_HEADERS PREPEND ${include}/gcnspv/)
  target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS ${include} FILES ${arg_HEADERS})

  if(BUILD_SHARED_LIBS AND WIN32)
    target_compile_definitions(${arg_API} PRIVATE GCNSPV_EXPORTS)
  elseif(BUILD_SHARED_LIBS AND NOT APPLE)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
  endif()
endfunction()

# Links `target`, which may be a parent's. An installation names the package's own instead.
function(gcnspv_link_dependency library scope target installed)
  if(target)
    target_link_libraries(${library} ${scope}
      $<BUILD_INTERFACE:${target}> $<INSTALL_INTERFACE:${installed}>)
  endif()
endfunction()

set(core_parts gcnspv_ir gcnspv_gcn gcnspv_spv gcnspv_transform gcnspv_core)
gcnspv_public_library(core FILE gcnspv API gcnspv_core_api PARTS ${core_parts}
  HEADERS gcnspv.h gcnspv.hpp)
target_link_libraries(gcnspv_public_core PRIVATE Threads::Threads)
gcnspv_link_dependency(gcnspv_public_core PRIVATE ${gcnspv_fmt} fmt::fmt)
set(components core)

# A C project links with the C compiler, which leaves out the C++ runtime.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
foreach(library ${cxx_runtime})
  target_link_libraries(gcnspv_public_core PRIVATE $<$<LINK_LANGUAGE:C>:${library}>)
endforeach()

if(GCNSPV_BUILD_VULKAN)
  set(vulkan_parts gcnspv_case_writer gcnspv_store gcnspv_spv_tools gcnspv_pipelines)
  if(BUILD_SHARED_LIBS)
    # The shared core keeps these to itself.
    list(APPEND vulkan_parts ${core_parts})
  endif()
  gcnspv_public_library(vulkan FILE gcnspv-vulkan API gcnspv_vulkan_api PARTS ${vulkan_parts}
    HEADERS vulkan.h vulkan.hpp)
  target_link_libraries(gcnspv_public_vulkan PUBLIC gcnspv_public_core PRIVATE Threads::Threads)
  gcnspv_link_dependency(gcnspv_public_vulkan PUBLIC ${gcnspv_vulkan_headers} Vulkan::Headers)
  gcnspv_link_dependency(gcnspv_public_vulkan PRIVATE ${gcnspv_fmt} fmt::fmt)
  gcnspv_link_dependency(gcnspv_public_vulkan PRIVATE "${gcnspv_spirv_tools}" SPIRV-Tools-static)
  gcnspv_link_dependency(gcnspv_public_vulkan PRIVATE "${gcnspv_sqlite}" SQLite::SQLite3)
  set_property(TARGET gcnspv_public_vulkan APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  list(APPEND components vulkan)
endif()

if(GCNSPV_INSTALL)
  include(install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(deb.cmake)
  endif()
endif()
