#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {

void liftSharedMemory(Wave& wave) {
  wave.unsupported();
}

ir::Value readLdsDirect(Wave& wave) {
  wave.unsupported();
}

} // namespace gcnspv::gcn
