if(gcnspv_sqlite)
  gcnspv_library(gcnspv_store GLOBS *.cpp USES gcnspv_core Threads::Threads)
  target_link_libraries(gcnspv_store PRIVATE ${gcnspv_sqlite})
  # They include windows.h, whose macros take common words.
  set_source_files_properties(hold_alone.cpp nap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  gcnspv_library(gcnspv_store GLOBS left-out/*.cpp USES gcnspv_core)
endif()
