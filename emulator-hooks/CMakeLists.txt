gcnspv_library(gcnspv_core GLOBS *.cpp USES gcnspv_gcn gcnspv_spv gcnspv_transform)

find_package(nlohmann_json REQUIRED)
gcnspv_library(gcnspv_cases GLOBS cases/*.cpp USES gcnspv_gcn nlohmann_json::nlohmann_json)
