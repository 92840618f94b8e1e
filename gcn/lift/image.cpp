#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {

void liftImage(Wave& wave) {
  wave.unsupported();
}

} // namespace gcnspv::gcn
