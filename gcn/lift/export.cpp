#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {

void liftExport(Wave& wave) {
  wave.unsupported();
}

} // namespace gcnspv::gcn
