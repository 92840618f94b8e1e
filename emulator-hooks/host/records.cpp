#include "emulator-hooks/host/records.hpp"

#include "emulator-hooks/api/boundary.hpp"

#include <bit>

namespace gcnspv::host {
namespace {

/// The API's structs only ever grow, and these have no padding.
template <typename Struct>
void writeSized(WordWriter& out, const Struct& value) {
  out.addBytes(std::as_bytes(std::span(&value, 1)));
}

template <typename Struct>
Struct readSized(WordReader& in) {
  const std::span<const std::byte> bytes = in.bytes();
  WordReader::require(bytes.size() >= 4 &&
                      *reinterpret_cast<const u32*>(bytes.data()) == bytes.size());
  Struct value{};
  importSized(bytes.data(), std::as_writable_bytes(std::span(&value, 1)), alignof(Struct),
              "the record");
  return value;
}

} // namespace

std::vector<u32> encode(const RecipeRecord& recipe) {
  WordWriter out;
  out.add(static_cast<u32>(recipe.inputs.size()));
  for (const Hash& input : recipe.inputs) {
    out.add(input);
  }
  out.add(recipe.primitiveType);
  if (recipe.primitiveType != 0) {
    writeSized(out, recipe.state);
    out.add(std::bit_cast<u64>(recipe.orders));
  }
  return std::move(out.words);
}

RecipeRecord decodeRecipe(std::span<const u32> words) {
  WordReader in(words);
  RecipeRecord recipe;
  for (u32 left = in.count(); left > 0; --left) {
    recipe.inputs.push_back(in.hash());
  }
  recipe.primitiveType = in.word();
  if (recipe.primitiveType != 0) {
    recipe.state = readSized<gcnspv_vk_graphics_state>(in);
    recipe.orders = std::bit_cast<vulkan::TargetOrders>(in.isAtEnd() ? 0 : in.doubleWord());
  }
  return recipe;
}

std::vector<u32> encode(const Setup& setup) {
  WordWriter out{{setup.cacheFlags, setup.translatorFlags, static_cast<u32>(setup.layouts.size())}};
  for (const auto& [stage, set, binding, offset, bytes] : setup.layouts) {
    out.words.insert(out.words.end(), {indexOf(stage), set, binding, offset, bytes});
  }
  out.add(u32{setup.profile.has_value()});
  if (setup.profile) {
    writeSized(out, *setup.profile);
  }
  return std::move(out.words);
}

Setup decodeSetup(std::span<const u32> words) {
  WordReader in(words);
  Setup setup{in.word(), in.word()};
  for (u32 left = in.count(); left > 0; --left) {
    const u32 stage = in.word();
    WordReader::require(stage < gcn::stageCount);
    setup.layouts.push_back(
        {static_cast<gcnspv_stage>(stage), in.word(), in.word(), in.word(), in.word()});
  }
  if (in.word() != 0) {
    setup.profile = readSized<gcnspv_profile>(in);
  }
  return setup;
}

} // namespace gcnspv::host
