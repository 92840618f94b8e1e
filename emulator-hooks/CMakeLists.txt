gcnspv_library(gcnspv_core GLOBS *.cpp USES gcnspv_gcn gcnspv_spv gcnspv_transform)
