#pragma once

#include "gcn/isa/descriptors.hpp"
#include "transform/resources/resource_plan.hpp"

#include <string>

namespace gcnspv::cli {

/// The descriptors that a plan finds in a case, in words. The first line of each has its bits.
class DescriptorText {
public:
  using Lines = std::vector<std::string>;
  using Nodes = std::span<const ResourcePlan::Node>;

  DescriptorText(const ResourcePlan& plan, const gcn::Shader& shader);

  // There are no lines for a shader file, which has no descriptors.
  Lines ofBuffer(Nodes words) const;
  Lines ofTexture(Nodes words) const;
  Lines ofSampler(Nodes words) const;

private:
  template <typename Descriptor>
  Lines linesOf(std::string_view kind, Nodes words, Lines (*decode)(const Descriptor&)) const;

  std::vector<u64> values_;
  std::vector<bool> isUnmapped_;
};

} // namespace gcnspv::cli
