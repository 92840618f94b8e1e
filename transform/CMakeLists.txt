gcnspv_library(gcnspv_transform GLOBS *.cpp */*.cpp lower/*/*.cpp USES gcnspv_gcn)
# For the flags of bindings.
target_include_directories(gcnspv_transform PUBLIC
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/emulator-hooks/include>)
