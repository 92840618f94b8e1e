# Finds what the libraries need. A target that a parent project has already is taken first.

# Sets `variable` to the first of TARGETS that exists, or else to the one that PACKAGE defines.
function(gcnspv_find variable)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIONAL" "PACKAGE" "TARGETS")
  macro(gcnspv_return_first_target)
    foreach(target ${arg_TARGETS})
      if(TARGET ${target})
        set(${variable} ${target} PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endmacro()

  set(${variable} "" PARENT_SCOPE)
  gcnspv_return_first_target()
  if(arg_PACKAGE)
    find_package(${arg_PACKAGE} QUIET)
    gcnspv_return_first_target()
  endif()
  if(NOT arg_OPTIONAL)
    list(JOIN arg_TARGETS ", " targets)
    message(FATAL_ERROR "gcnspv needs ${arg_PACKAGE}. Install it, add it to CMAKE_PREFIX_PATH, or "
                        "define one of these targets before adding gcnspv: ${targets}")
  endif()
endfunction()

# The same for a part whose `option` is ON, OFF or AUTO. The variable is empty if it is left out.
function(gcnspv_find_for option variable)
  if(${option} STREQUAL "AUTO")
    gcnspv_find(${variable} OPTIONAL ${ARGN})
  elseif(${option})
    gcnspv_find(${variable} ${ARGN})
  else()
    set(${variable} "")
  endif()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
gcnspv_find(gcnspv_fmt PACKAGE fmt TARGETS fmt::fmt fmt::fmt-header-only fmt)
gcnspv_find(gcnspv_spirv_headers PACKAGE SPIRV-Headers
  TARGETS SPIRV-Headers::SPIRV-Headers SPIRV-Headers)

get_target_property(folders ${gcnspv_spirv_headers} INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM folders REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
find_path(GCNSPV_GRAMMAR_DIR spirv.core.grammar.json PATHS ${folders} PATH_SUFFIXES spirv/unified1
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)

# Debian has no CMake package of xxHash, and its header is all that is used.
gcnspv_find(gcnspv_xxhash OPTIONAL TARGETS xxHash::xxhash xxhash)
if(NOT gcnspv_xxhash)
  find_path(GCNSPV_XXHASH_DIR xxhash.h REQUIRED)
  set(gcnspv_xxhash gcnspv::xxhash)
  add_library(${gcnspv_xxhash} INTERFACE IMPORTED)
  target_include_directories(${gcnspv_xxhash} INTERFACE ${GCNSPV_XXHASH_DIR})
endif()

if(NOT GCNSPV_BUILD_VULKAN)
  return()
endif()

gcnspv_find(gcnspv_vulkan_headers PACKAGE VulkanHeaders TARGETS Vulkan::Headers Vulkan-Headers)
gcnspv_find(gcnspv_json PACKAGE nlohmann_json TARGETS nlohmann_json::nlohmann_json nlohmann_json)
gcnspv_find_for(GCNSPV_CACHE_FILE gcnspv_sqlite PACKAGE SQLite3
  TARGETS SQLite3::SQLite3 SQLite::SQLite3 unofficial::sqlite3::sqlite3 sqlite3)
gcnspv_find_for(GCNSPV_VALIDATOR gcnspv_spirv_tools PACKAGE SPIRV-Tools
  TARGETS SPIRV-Tools-static SPIRV-Tools)

# An installed SPIRV-Tools is of no use if it was built for another C++ library than the parent's.
if(gcnspv_spirv_tools AND GCNSPV_VALIDATOR STREQUAL "AUTO")
  get_target_property(is_installed ${gcnspv_spirv_tools} IMPORTED)
  if(is_installed)
    try_compile(links SOURCE_FROM_CONTENT main.cpp [[
      #include <spirv-tools/libspirv.hpp>
      int main() { return spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Validate({}); }
    ]] LINK_LIBRARIES ${gcnspv_spirv_tools} NO_CACHE)
    if(NOT links)
      set(gcnspv_spirv_tools "")
    endif()
  endif()
endif()

if(NOT gcnspv_sqlite)
  message(STATUS "gcnspv has no cache file: it takes GCNSPV_CACHE_FILE and SQLite")
endif()
if(NOT gcnspv_spirv_tools)
  message(STATUS "gcnspv has no validator: it takes GCNSPV_VALIDATOR and SPIRV-Tools")
endif()
