# Part of the program, so it is built whether or not the tests are.
gcnspv_library(gcnspv_conformance GLOBS suite/*.cpp groups/*.cpp USES gcnspv_cases gcnspv_core)
if(NOT MSVC)
  # The groups only put code together, once.
  file(GLOB groups groups/*.cpp)
  set_source_files_properties(${groups} PROPERTIES COMPILE_OPTIONS -O0)
endif()
