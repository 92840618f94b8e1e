#pragma once

#include "cli/convert/batch.hpp"
#include "cli/reflection_json.hpp"

#include <nlohmann/json.hpp>

namespace gcnspv::cli {

/// What the report's page shows of one input. page/report.js reads both.
struct PageEntry {
  Json stages = Json::array(); ///< For the table.
  std::string listings;        ///< JSON, compressed by zlib, in base64.
};

/// Translates the input again. One that failed has only its code.
PageEntry pageEntryOf(const Batch& batch, std::size_t index, bool withListings);

} // namespace gcnspv::cli
