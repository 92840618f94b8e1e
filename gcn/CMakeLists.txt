gcnspv_library(gcnspv_gcn GLOBS *.cpp lift/*.cpp lift/vector/*.cpp interpreter/*.cpp USES gcnspv_ir)
