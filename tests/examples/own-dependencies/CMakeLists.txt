# A parent that is built as emulators are: its externals/ has its dependencies, and it adds gcnspv
# as one more. .ci/check_hosts.sh builds it with libc++, and for Windows.
cmake_minimum_required(VERSION 3.25)
project(own-dependencies LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
cmake_path(SET checkout NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)

if(MINGW)
  # GNU's archiver and linker take minutes over code that is not optimised. Debian's cross GCC can
  # call no other linker, so Clang does.
  set(CMAKE_AR /usr/lib/llvm-19/bin/llvm-ar)
  set(CMAKE_RANLIB /usr/lib/llvm-19/bin/llvm-ranlib)
  set(link "clang++-19 --target=x86_64-w64-mingw32 -fuse-ld=lld -pthread \
    -L/usr/lib/gcc/x86_64-w64-mingw32/12-posix <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
  set(CMAKE_CXX_LINK_EXECUTABLE ${link})
  set(CMAKE_CXX_CREATE_SHARED_LIBRARY "${link} -shared -Wl,--out-implib,<TARGET_IMPLIB>")
endif()

add_subdirectory(externals EXCLUDE_FROM_ALL SYSTEM)
add_subdirectory(${checkout} gcnspv EXCLUDE_FROM_ALL)
if(DEFINED CACHE{GCNSPV_GLSLANG} OR DEFINED CACHE{GCNSPV_XXHASH_DIR})
  message(FATAL_ERROR "gcnspv looked for what it was given, or does not need")
endif()

add_subdirectory(${checkout}/examples/translate-shader example)

add_executable(host_tests host_test.cpp)
target_link_libraries(host_tests PRIVATE gcnspv::vulkan gtest_main ${CMAKE_DL_LIBS})
target_compile_definitions(host_tests PRIVATE HAS_SQLITE=$<TARGET_EXISTS:sqlite3>
  RELEASED_CACHE="${checkout}/tests/store/caches-0.1.0/run.cache")

if(WIN32)
  # The tests of the cache file that need no POSIX, and those that need Windows.
  set(sources fixture damage_test format_test records_test size_limit_test threads_test)
  list(TRANSFORM sources REPLACE ".+" "${checkout}/tests/store/\\0.cpp")
  add_executable(store_tests windows_test.cpp ${sources} ${checkout}/tests/support/process.cpp)
  target_link_libraries(store_tests PRIVATE gcnspv_store sqlite3 gtest)
  set_target_properties(store_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
