# Part of the program, so it is built whether or not the tests are.
gcnspv_library(gcnspv_conformance GLOBS suite/*.cpp groups/*.cpp USES gcnspv_cases gcnspv_core)
if(NOT MSVC)
  # The groups only put code together, once.
  file(GLOB groups groups/*.cpp)
  set_source_files_properties(${groups} PROPERTIES COMPILE_OPTIONS -O0)
endif()

# Compiles twins/SOURCE, with any further options, to a header that defines NAMESpirv.
find_program(GCNSPV_GLSLANG glslangValidator REQUIRED)
function(gcnspv_twin name source)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/twins/${name}.h)
  add_custom_command(OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_CURRENT_BINARY_DIR}/twins
    COMMAND ${GCNSPV_GLSLANG} --quiet --target-env vulkan1.1 ${ARGN} --vn ${name}Spirv -o ${header}
            ${CMAKE_CURRENT_SOURCE_DIR}/twins/${source}
    DEPENDS twins/${source} twins/dimension.glsl)
  target_sources(gcnspv_conformance PRIVATE ${header})
endfunction()

target_include_directories(gcnspv_conformance SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
gcnspv_twin(plainVertices scene.vert)
gcnspv_twin(varyingVertices scene.vert -DVARYINGS)
gcnspv_twin(inputs inputs.frag)
foreach(axes 1 2 3)
  gcnspv_twin(sampling${axes} sampling.frag -DAXES=${axes})
  gcnspv_twin(transfer${axes} transfer.frag -DAXES=${axes})
endforeach()
