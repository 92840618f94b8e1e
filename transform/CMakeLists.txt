gcnspv_library(gcnspv_transform GLOBS *.cpp lower/*.cpp structurize/*.cpp wave/*.cpp USES gcnspv_ir)
