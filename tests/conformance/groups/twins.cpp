#include "tests/conformance/groups/drawing.hpp"

#include "twins/inputs.h"
#include "twins/plainVertices.h"
#include "twins/sampling1.h"
#include "twins/sampling2.h"
#include "twins/sampling3.h"
#include "twins/transfer1.h"
#include "twins/transfer2.h"
#include "twins/transfer3.h"
#include "twins/varyingVertices.h"

namespace gcnspv::conformance::twins {

using Words = std::span<const u32>;

Words plainVertices() {
  return plainVerticesSpirv;
}

Words varyingVertices() {
  return varyingVerticesSpirv;
}

Words inputs() {
  return inputsSpirv;
}

Words sampling(u32 axes) {
  return std::array<Words, 3>{sampling1Spirv, sampling2Spirv, sampling3Spirv}.at(axes - 1);
}

Words transfer(u32 axes) {
  return std::array<Words, 3>{transfer1Spirv, transfer2Spirv, transfer3Spirv}.at(axes - 1);
}

} // namespace gcnspv::conformance::twins
