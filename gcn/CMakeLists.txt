gcnspv_library(gcnspv_gcn
  GLOBS *.cpp isa/*.cpp dumps/*.cpp dumps/infer/*.cpp lift/*.cpp lift/*/*.cpp
        interpreter/*.cpp USES gcnspv_ir)

if(NOT MSVC)
  # These run under the guest's rounding mode.
  set_source_files_properties(interpreter/floats.cpp interpreter/float_lane.cpp
    interpreter/half_lane.cpp
    PROPERTIES COMPILE_OPTIONS -frounding-math)
endif()

if(GCNSPV_BUILD_PROGRAM)
  find_package(ZLIB REQUIRED)
  gcnspv_library(gcnspv_listing GLOBS listing/*.cpp USES gcnspv_gcn ZLIB::ZLIB)
endif()
