# Targets of the build, not imported ones, under the names that each project's own CMakeLists.txt
# gives them. HEADERS has a folder of headers for each, so that none is found through another.
set(BUILD_SHARED_LIBS OFF)

function(add_headers target)
  add_library(${target} INTERFACE)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${HEADERS}/${target}> $<INSTALL_INTERFACE:include>)
endfunction()

add_headers(fmt)
target_compile_definitions(fmt INTERFACE FMT_HEADER_ONLY)
add_library(fmt::fmt ALIAS fmt)
add_headers(xxhash)
add_library(xxHash::xxhash ALIAS xxhash)
add_headers(SPIRV-Headers) # Older releases give it no alias.
add_headers(Vulkan-Headers)
add_library(Vulkan::Headers ALIAS Vulkan-Headers)
add_headers(nlohmann_json)
add_library(nlohmann_json::nlohmann_json ALIAS nlohmann_json)

if(SQLITE_LIBRARY)
  add_headers(sqlite3)
  target_link_libraries(sqlite3 INTERFACE ${SQLITE_LIBRARY})
endif()

# From Debian's source, as its libraries are only for libstdc++ on Linux.
set(BUILD_GMOCK OFF CACHE BOOL "")
set(INSTALL_GTEST OFF CACHE BOOL "")
add_subdirectory(/usr/src/googletest googletest)
