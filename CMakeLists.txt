cmake_minimum_required(VERSION 3.25)
project(gcnspv VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Recompiles PS4 shaders to SPIR-V and runs them on Vulkan")

include(CMakeDependentOption)
option(GCNSPV_BUILD_VULKAN "Build gcnspv::vulkan as well as gcnspv::core" ON)
if(PROJECT_IS_TOP_LEVEL)
  set(wanted ON)
else()
  set(wanted AUTO)
endif()
set(GCNSPV_CACHE_FILE ${wanted} CACHE STRING "ON, OFF, or AUTO if there is SQLite")
set(GCNSPV_VALIDATOR ${wanted} CACHE STRING "ON, OFF, or AUTO if there is SPIRV-Tools")
cmake_dependent_option(GCNSPV_BUILD_PROGRAM "Build the gcnspv program" ${PROJECT_IS_TOP_LEVEL}
  "GCNSPV_BUILD_VULKAN;GCNSPV_CACHE_FILE;GCNSPV_VALIDATOR" OFF)
cmake_dependent_option(GCNSPV_BUILD_TESTS "Build the test suites and examples"
  ${PROJECT_IS_TOP_LEVEL} GCNSPV_BUILD_PROGRAM OFF)
option(GCNSPV_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(GCNSPV_WERROR "Treat compiler warnings as errors" OFF)
option(GCNSPV_UNITY "Compile each folder as one unit: faster from cold, slower after an edit" ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

include(emulator-hooks/package/dependencies.cmake)
if(GCNSPV_BUILD_PROGRAM)
  if(NOT gcnspv_sqlite OR NOT gcnspv_spirv_tools)
    message(FATAL_ERROR "GCNSPV_BUILD_PROGRAM needs the cache file and the validator")
  endif()
  find_program(GCNSPV_GLSLANG NAMES glslangValidator glslang REQUIRED)
endif()

add_library(gcnspv_options INTERFACE)
target_include_directories(gcnspv_options INTERFACE ${PROJECT_SOURCE_DIR})
if(NOT MSVC)
  # Designated initialisers leave members at their defaults on purpose, and the interpreter's
  # arithmetic must round where it says so.
  target_compile_options(gcnspv_options INTERFACE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
    $<$<BOOL:${GCNSPV_WERROR}>:-Werror>)
endif()
# Unoptimised, a folder's unit has more sections than a plain Windows object can hold.
if(MSVC)
  target_compile_options(gcnspv_options INTERFACE /bigobj)
elseif(MINGW)
  target_compile_options(gcnspv_options INTERFACE -Wa,-mbig-obj)
endif()

# Adds the sources that match the given patterns.
function(gcnspv_sources target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GCNSPV_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A static library of the sources that match GLOBS. It can call only into what it USES.
function(gcnspv_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "GLOBS;USES")
  add_library(${name} STATIC)
  gcnspv_sources(${name} ${arg_GLOBS})
  target_link_libraries(${name} PUBLIC gcnspv_options ${arg_USES})
endfunction()

# Compiles GLSL, with any further options, to glsl/NAME.h, which defines NAMESpirv for the target.
function(gcnspv_glsl target name source)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/glsl/${name}.h)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/glsl)
  get_filename_component(folder ${source} DIRECTORY)
  file(GLOB included ${folder}/*.glsl)
  add_custom_command(OUTPUT ${header}
    COMMAND ${GCNSPV_GLSLANG} --quiet --target-env vulkan1.1 ${ARGN} --vn ${name}Spirv -o ${header}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source} ${included})
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_subdirectory(ir)
add_subdirectory(gcn)
add_subdirectory(spv)
add_subdirectory(transform)
if(PROJECT_IS_TOP_LEVEL AND NOT MSVC)
  # The translator is made of small functions. GCC leaves them as calls at -O2, which costs 5%, and
  # once a folder's unit has grown by its limit, 3%. At -O3, GCC 12 finds overlaps in sums of strings
  # that have none.
  foreach(part ir gcn spv transform)
    target_compile_options(gcnspv_${part} PRIVATE
      "$<$<CONFIG:Release>:-O3;-Wno-unknown-warning-option;-Wno-restrict>"
      "$<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=120>")
  endforeach()
endif()
add_subdirectory(emulator-hooks)
if(GCNSPV_BUILD_PROGRAM)
  add_subdirectory(cli)
endif()
add_subdirectory(emulator-hooks/package)

if(GCNSPV_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
