set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/ir/spirv_ops.inc ${generated}/ir/spirv_aliases.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_ops.py
          ${GCNSPV_GRAMMAR_DIR} ${generated}/ir
  DEPENDS generate_ops.py ${GCNSPV_GRAMMAR_DIR}/spirv.core.grammar.json)

gcnspv_library(gcnspv_ir GLOBS *.cpp analysis/*.cpp USES ${gcnspv_fmt} ${gcnspv_spirv_headers})
target_sources(gcnspv_ir PRIVATE ${generated}/ir/spirv_ops.inc)
target_include_directories(gcnspv_ir PUBLIC ${generated})
