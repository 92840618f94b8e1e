#pragma once

#include "ir/error.hpp"

#include <spirv/unified1/spirv.h>

#include <spirv_cross_c.h>

#include <memory>
#include <span>

namespace gcnspv::cli {

/// SPIRV-Cross, with a module loaded.
class CrossCompiler {
public:
  CrossCompiler(std::span<const u32> spirv, spvc_backend backend) {
    spvc_context context = nullptr;
    if (spvc_context_create(&context) != SPVC_SUCCESS) {
      throw std::bad_alloc();
    }
    context_.reset(context);
    spvc_parsed_ir parsed = nullptr;
    check(spvc_context_parse_spirv(context, spirv.data(), spirv.size(), &parsed));
    check(spvc_context_create_compiler(context, backend, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                       &compiler));
  }

  void check(spvc_result result) const {
    if (result != SPVC_SUCCESS) {
      fail(ErrorCode::Unsupported, "SPIRV-Cross refuses it: {}",
           spvc_context_get_last_error_string(context_.get()));
    }
  }

  spvc_compiler compiler = nullptr;

private:
  std::unique_ptr<spvc_context_s, void (*)(spvc_context)> context_{nullptr, spvc_context_destroy};
};

} // namespace gcnspv::cli
