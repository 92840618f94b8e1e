#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {

void liftInterpolation(Wave& wave) {
  wave.unsupported();
}

void launchPixels(Wave& wave) {
  wave.unsupported();
}

} // namespace gcnspv::gcn
