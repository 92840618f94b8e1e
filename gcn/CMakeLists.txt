gcnspv_library(gcnspv_gcn GLOBS *.cpp lift/*.cpp interpreter/*.cpp USES gcnspv_ir)
