# Cross-compiles the core on Debian, which packages none of its dependencies for mingw-w64. They all
# work as headers alone, so the host's copies serve.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# GNU's archiver takes minutes over code that is not optimised.
set(CMAKE_AR /usr/lib/llvm-19/bin/llvm-ar CACHE FILEPATH "")
set(CMAKE_RANLIB /usr/lib/llvm-19/bin/llvm-ranlib CACHE FILEPATH "")
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include")
set(GCNSPV_XXHASH_DIR /usr/include)
set(SPIRV-Headers_DIR /usr/share/cmake/SPIRV-Headers)

if(NOT TARGET fmt::fmt)
  add_library(fmt::fmt INTERFACE IMPORTED)
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
endif()
