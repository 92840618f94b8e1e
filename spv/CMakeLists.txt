find_package(SPIRV-Tools REQUIRED)

gcnspv_library(gcnspv_spv GLOBS *.cpp USES gcnspv_ir)

# Apart from the rest, so that translating needs no SPIRV-Tools.
gcnspv_library(gcnspv_spv_tools GLOBS tools/*.cpp USES gcnspv_ir SPIRV-Tools-static)
