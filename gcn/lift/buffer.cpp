#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {

void liftBuffer(Wave& wave) {
  wave.unsupported();
}

} // namespace gcnspv::gcn
