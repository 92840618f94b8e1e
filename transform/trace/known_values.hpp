#pragma once

#include "transform/resources/resource_tracer.hpp"
#include "transform/trace/probes.hpp"
#include "transform/wave/uniformity.hpp"

namespace gcnspv {

/// Finds which values of a wave's program a probe can log. They must be the hardware's in the
/// chosen wave model, and need no resource or input that the shader otherwise does without.
class KnownValues {
public:
  /// `isUsed` marks what the program needs when it has no probes.
  KnownValues(const ir::Module& module, const ir::Function& function,
              const Table<ir::Id, u8>& isUsed, WaveModel model, ResourceTracer& tracer,
              const gcn::GuestMemory& memory);

  ProbeSite::Form formOf(ir::Id value) const;

private:
  bool isReadable(ir::Id value) const;
  bool isKnown(ir::Id id);
  bool isKnownByItself(ir::Id id);
  /// Empty if the address is known only as the shader runs.
  std::optional<bool> isMapped(ir::Id load);
  bool readsWholeMask(ir::Id id) const;

  const ir::Module& module_;
  const Table<ir::Id, u8>& isUsed_;
  WaveModel model_;
  ResourceTracer& tracer_;
  const gcn::GuestMemory& memory_;
  Uniformity uniformity_;
  Table<u32, u8> loadsUsedWord_; ///< By origin.
  Table<ir::Id, u8> isUnknown_;
};

} // namespace gcnspv
