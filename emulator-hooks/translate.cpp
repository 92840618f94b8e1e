#include "emulator-hooks/translate.hpp"

namespace gcnspv {

Result<Translation> translate(const gcn::Shader& /*shader*/,
                              const TranslationOptions& /*options*/) {
  return tl::unexpected(Error{.code = ErrorCode::Unsupported, .message = "there is no lifter yet"});
}

} // namespace gcnspv
