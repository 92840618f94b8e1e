#pragma once

#include "emulator-hooks/lookup/budget.hpp"
#include "emulator-hooks/lookup/hash.hpp"
#include "emulator-hooks/lookup/remarks.hpp"
#include "emulator-hooks/lookup/transfers.hpp"
#include "transform/reflection.hpp"

#include <gcnspv/gcnspv.h>

#include <memory>

namespace gcnspv::lookup {

gcnspv_image_binding viewOf(const ImageBinding& image);

/// A translated shader as hosts see it. It never changes.
class Variant : public Resident, public std::enable_shared_from_this<Variant> {
public:
  Variant(const Hash& key, const Hash& codeHash, const Hash& inputId, u32 flags,
          std::span<const u32> spirv, const Reflection& reflection,
          const char* whyGenerated = nullptr);
  // It points into itself.
  Variant(const Variant&) = delete;
  Variant& operator=(const Variant&) = delete;

  /// Its replacement.
  std::shared_ptr<Variant> withSpirv(std::span<const u32> spirv) const;
  /// About how many bytes it takes.
  u64 footprint() const;

  const gcnspv_shader& view() const { return view_; }
  /// It has no guest code, and no resources.
  bool isGenerated() const { return (view_.flags & GCNSPV_SHADER_GENERATED) != 0; }
  std::span<const u32> spirv() const { return spirv_; }
  const Reflection& reflection() const { return reflection_; }
  /// Of the SPIR-V and the reflection, which is all that a pipeline takes from it.
  const Hash& moduleHash() const { return moduleHash_; }

  const Hash key;
  const Hash inputId; ///< Of the GuestInput that it can be made from again.

private:
  void describeResources();
  void setSpirv(std::span<const u32> spirv);

  Hash moduleHash_;
  Reflection reflection_;
  gcnspv_shader view_{};
  std::vector<u32> spirv_;
  Remarks remarks_;
  std::vector<gcnspv_binding> bindings_;
  std::vector<u32> uniformBytes_;
  std::vector<gcnspv_image_binding> images_;
  std::vector<gcnspv_vertex_attribute> attributes_;
  std::optional<TransferView> transfer_;
};

} // namespace gcnspv::lookup
