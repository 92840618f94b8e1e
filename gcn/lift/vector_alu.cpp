#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {

void liftVectorAlu(Wave& wave) {
  wave.unsupported();
}

} // namespace gcnspv::gcn
