# Part of the program, so it is built whether or not the tests are.
gcnspv_library(gcnspv_conformance GLOBS suite/*.cpp groups/*.cpp USES gcnspv_cases gcnspv_core)
if(NOT MSVC)
  # The groups only put code together, once.
  file(GLOB groups groups/*.cpp)
  set_source_files_properties(${groups} PROPERTIES COMPILE_OPTIONS -O0)
endif()

gcnspv_glsl(gcnspv_conformance plainVertices twins/scene.vert)
gcnspv_glsl(gcnspv_conformance varyingVertices twins/scene.vert -DVARYINGS)
gcnspv_glsl(gcnspv_conformance inputs twins/inputs.frag)
foreach(axes 1 2 3)
  gcnspv_glsl(gcnspv_conformance sampling${axes} twins/sampling.frag -DAXES=${axes})
  gcnspv_glsl(gcnspv_conformance transfer${axes} twins/transfer.frag -DAXES=${axes})
endforeach()
