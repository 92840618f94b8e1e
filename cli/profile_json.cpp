#include "cli/profile_json.hpp"

#include "emulator-hooks/cases/json_field.hpp"
#include "emulator-hooks/lookup/profile_fields.hpp"
#include "ir/spelling.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>

namespace gcnspv::cli {
namespace {

/// By gcn::Denormals.
constexpr std::array<std::string_view, 3> denormalNames = {"unknown", "flushed", "kept"};

void readField(const JsonField& field, u32& member) {
  member = field.word();
}

void readField(const JsonField& field, bool& member) {
  member = field.truth();
}

void readField(const JsonField& field, gcn::Denormals& member) {
  member = static_cast<gcn::Denormals>(field.choice(denormalNames));
}

void requireKnownKeys(const JsonField& root, const DeviceProfile& profile) {
  std::vector<std::string_view> names;
  lookup::forEachField(profile, [&](std::string_view name, const auto&) { names.push_back(name); });
  for (const std::string& key : root.keys()) {
    if (std::ranges::count(names, key) == 0) {
      const std::optional<std::string_view> meant = likelyMeant(key, names);
      root.reject(fmt::format("unknown key {}; {}", nlohmann::json(key).dump(),
                              meant ? fmt::format("did you mean \"{}\"?", *meant)
                                    : "`gcnspv profile radeon` shows them all"));
    }
  }
}

void requirePowerOfTwo(const JsonField& root, const std::string& key, u32 least, u32 most) {
  if (const auto field = root.find(key); field && !std::has_single_bit(field->word(least, most))) {
    field->reject(fmt::format("expected a power of two, found {}", field->word()));
  }
}

} // namespace

nlohmann::ordered_json profileAsJson(const DeviceProfile& profile) {
  nlohmann::ordered_json json;
  lookup::forEachField(profile, [&]<typename T>(std::string_view name, const T& member) {
    if constexpr (std::is_same_v<T, gcn::Denormals>) {
      json[std::string(name)] = denormalNames[indexOf(member)];
    } else {
      json[std::string(name)] = member;
    }
  });
  return json;
}

DeviceProfile parseProfile(std::string_view text, DeviceProfile profile) {
  const JsonField root = JsonField::parse(text);
  requireKnownKeys(root, profile);
  requirePowerOfTwo(root, "subgroupSize", 1, 128);
  requirePowerOfTwo(root, "bufferAlignment", 4, 256);
  lookup::forEachField(profile, [&](std::string_view name, auto& member) {
    if (const std::optional<JsonField> field = root.find(std::string(name))) {
      readField(*field, member);
    }
  });
  return profile;
}

} // namespace gcnspv::cli
