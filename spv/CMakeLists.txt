set(grammar ${PROJECT_BINARY_DIR}/generated/spv/grammar.inc)
add_custom_command(
  OUTPUT ${grammar}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_grammar.py
          ${GCNSPV_GRAMMAR_DIR} ${grammar}
  DEPENDS generate_grammar.py ${GCNSPV_GRAMMAR_DIR}/spirv.core.grammar.json)

gcnspv_library(gcnspv_spv GLOBS *.cpp USES gcnspv_ir)
target_sources(gcnspv_spv PRIVATE ${grammar})

# Apart from the rest, so that translating needs no SPIRV-Tools.
if(gcnspv_spirv_tools)
  gcnspv_library(gcnspv_spv_tools GLOBS tools/*.cpp USES gcnspv_ir ${gcnspv_spirv_tools})
elseif(GCNSPV_BUILD_VULKAN)
  gcnspv_library(gcnspv_spv_tools GLOBS tools/left-out/*.cpp USES gcnspv_ir)
endif()
