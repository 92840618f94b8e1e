#include "cli/reflection_json.hpp"

#include "cli/requirements.hpp"
#include "emulator-hooks/cases/register_names.hpp"
#include "emulator-hooks/lookup/reflection_fields.hpp"
#include "transform/resources/transfer.hpp"

#include <nlohmann/json.hpp>

#include <bit>

namespace gcnspv::cli {
namespace {

/// A list in braces makes an array of each member, and copies all members whenever it grows, which
/// shows in the time for a folder of dumps.
class JsonObject {
public:
  explicit JsonObject(std::size_t room = 10) { members_.reserve(room); }

  JsonObject& with(std::string_view key, Json value) {
    members_.emplace_back(key, std::move(value));
    return *this;
  }
  Json done() { return std::move(members_); }

private:
  Json::object_t members_;
};

/// By the numbers of an enumeration. One without names is listed as its number.
template <typename Enum>
constexpr std::array<std::string_view, 0> namesOf{};
template <>
constexpr std::array namesOf<gcn::Stage> = {"comp", "vert", "frag", "geom", "tesc", "tese"};
template <>
constexpr std::array namesOf<WaveModel> = waveModelNames;
template <>
constexpr std::array namesOf<ImageDimension> = {"1d", "2d", "3d"};
template <>
constexpr std::array namesOf<TexelType> = {"float", "uint", "sint"};
template <>
constexpr std::array namesOf<ImageBinding::Format> = {"described", "srgb", "raw", "raw64"};
template <>
constexpr std::array namesOf<SamplerBinding::Use> = {"described", "oneLevel", "oneTexel"};
template <>
constexpr std::array namesOf<Transfer::Kind> = {"fill", "copy", "pattern"};
template <>
constexpr std::array namesOf<GeneratedInput::Kind> = {"weights", "secondVertex", "thirdVertex"};

template <typename T>
Json fieldJson(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return namesOf<T>.empty() ? Json(indexOf(value)) : Json(namesOf<T>.at(indexOf(value)));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? fieldJson(*value) : Json();
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string_view>) {
    return value;
  } else if constexpr (std::ranges::range<T>) {
    Json list = Json::array();
    for (const auto& item : value) {
      list.push_back(fieldJson(item));
    }
    return list;
  } else {
    constexpr std::size_t roomForLaterKeys = 8;
    JsonObject object(lookup::memberCount<T>() + roomForLaterKeys);
    lookup::forEachField(value, [&]<typename Member>(lookup::Key key, const Member& member) {
      if (!key.isListed) {
        return;
      }
      if constexpr (std::is_same_v<Member, u32>) {
        object.with(key.name, key.isBitSet ? Json(locationsIn(member)) : Json(member));
      } else {
        object.with(key.name, fieldJson(member));
      }
    });
    return object.done();
  }
}

Json toJson(const gcn::Registers& registers) {
  const auto listed = listRegisters(registers);
  JsonObject object(listed.size());
  for (const auto& [name, value] : listed) {
    object.with(name, fmt::format("{:#x}", value));
  }
  return object.done();
}

void addRequirements(Json& json, const Requirements& requirements) {
  json["features"] = requirements.features;
  json["floatControls"] = requirements.floatControls;
}

void nameDescriptors(Json& bindings, const ResourcePlan& plan, const auto& planned, auto wordsIn) {
  for (std::size_t i = 0; i < planned.size(); ++i) {
    bindings[i]["descriptor"] = describeDescriptor(plan, std::invoke(wordsIn, planned[i]));
  }
}

/// Says where the numbers of a fill or copy come from.
void describeTransfer(Json& json, const Transfer& transfer, const ResourcePlan& plan) {
  const auto describe = [&](TransferWord word, u32 later = 0) {
    return describeValue(plan, plan.transferWords[indexOf(word) + later]);
  };
  json["first"] = describe(TransferWord::First);
  if (transfer.elementsPerCheck != 0) {
    json["checkStart"] = describe(TransferWord::CheckStart);
    json["limit"] = describe(TransferWord::Limit);
  }
  for (u32 i = 0; 4 * i < transfer.valueBytes; ++i) {
    json["value"].push_back(describe(TransferWord::Value, i));
  }
  if (transfer.kind != Transfer::Kind::Fill) {
    json["sourceFirst"] = describe(TransferWord::SourceFirst);
  }
  if (transfer.kind == Transfer::Kind::Pattern) {
    json["phase"] = describe(TransferWord::Phase);
    json["mask"] = describe(TransferWord::Mask);
  }
}

} // namespace

std::string_view stageExtension(gcn::Stage stage) {
  return namesOf<gcn::Stage>[indexOf(stage)];
}

std::vector<u32> locationsIn(u32 mask) {
  std::vector<u32> locations;
  for (; mask != 0; mask &= mask - 1) {
    locations.push_back(std::countr_zero(mask));
  }
  return locations;
}

Json reflectionOf(const ShaderSource& source, std::span<const Translation> stages,
                  std::span<const GeneratedStage> generated, const DeviceProfile& profile) {
  Json list = Json::array();
  for (const Translation& stage : stages) {
    Json& json = list.emplace_back(fieldJson(stage.reflection));
    json["entryPoint"] = "main";
    json["parameters"] = Json::array();
    nameDescriptors(json["buffers"], stage.plan, stage.plan.buffers, &ResourcePlan::Buffer::words);
    nameDescriptors(json["images"], stage.plan, stage.plan.images, std::identity());
    nameDescriptors(json["samplers"], stage.plan, stage.plan.samplers, std::identity());
    if (!stage.plan.pagedBuffers.empty()) {
      nameDescriptors(json["pagedBuffers"], stage.plan, stage.plan.pagedBuffers, std::identity());
    }
    if (stage.reflection.transfer) {
      describeTransfer(json["transfer"], *stage.reflection.transfer, stage.plan);
    }
    for (const ResourcePlan::Node node : stage.plan.parameters) {
      json["parameters"].push_back(describeValue(stage.plan, node));
    }
    json["subgroupSize"] = profile.subgroupSize;
    json["bufferAlignment"] = profile.bufferAlignment;
    addRequirements(json, Requirements(stage, profile));
    if (const gcn::ShaderFile* file = source.fileOf(stage)) {
      json["registers"] = toJson(file->registers);
    }
    json["assumptions"] = source.assumptions(stage);
  }
  Json all = JsonObject().with("stages", std::move(list)).done();
  for (const GeneratedStage& stage : generated) {
    Json& json = all["generatedStages"].emplace_back();
    json["stage"] = stageExtension(stage.reflection.stage);
    if (stage.reflection.stage == gcn::Stage::Hull) {
      json["patchControlPoints"] = stage.reflection.primitives.patchPoints;
    }
    addRequirements(json, Requirements(stage.spirv));
  }
  return all;
}

} // namespace gcnspv::cli
