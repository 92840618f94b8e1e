# Builds both examples with one fetched gcnspv, and checks that it leaves its parent alone.
cmake_minimum_required(VERSION 3.25)
project(parent VERSION 7 LANGUAGES C CXX)

# The static build finds the validator's package. This one must take the parent's target, or else
# the emulator gets a notice.
if(BUILD_SHARED_LIBS)
  set(CMAKE_DISABLE_FIND_PACKAGE_SPIRV-Tools ON)
  find_library(validator SPIRV-Tools REQUIRED)
  add_library(SPIRV-Tools-static INTERFACE)
  target_link_libraries(SPIRV-Tools-static INTERFACE ${validator})
endif()

set(settings "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}")
add_subdirectory(${EXAMPLES}/emulator emulator)
add_subdirectory(${EXAMPLES}/translate-shader translate-shader)
if(NOT settings STREQUAL "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}")
  message(FATAL_ERROR "gcnspv changed the build type or flags from ${settings}")
endif()

foreach(target gcnspv gcnspv_conformance gcnspv_test_support gcnspv_vulkan)
  if(TARGET ${target})
    message(FATAL_ERROR "${target} should not be built for a parent project")
  endif()
endforeach()

add_executable(isolated isolated.cpp)
target_link_libraries(isolated PRIVATE gcnspv::vulkan)
target_compile_features(isolated PRIVATE cxx_std_20)
target_compile_options(isolated PRIVATE -Werror)
