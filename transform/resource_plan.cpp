#include "transform/resource_plan.hpp"

namespace gcnspv {

Result<DrawResources> ResourcePlan::run(const gcn::Shader& /*shader*/) const {
  return tl::unexpected(Error{.code = ErrorCode::Unsupported, .message = "there is no tracer yet"});
}

} // namespace gcnspv
