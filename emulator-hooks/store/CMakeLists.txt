if(gcnspv_sqlite)
  gcnspv_library(gcnspv_store GLOBS *.cpp USES gcnspv_core Threads::Threads)
  target_link_libraries(gcnspv_store PRIVATE ${gcnspv_sqlite})
  # It includes windows.h, whose macros take common words.
  set_source_files_properties(nap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  gcnspv_library(gcnspv_store GLOBS left-out/*.cpp USES gcnspv_core)
endif()
