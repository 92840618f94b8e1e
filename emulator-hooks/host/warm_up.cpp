#include "emulator-hooks/host/host_cache.hpp"
#include "emulator-hooks/parallel.hpp"

#include <map>

namespace gcnspv::host {

namespace {

/// Whether the stages are those of some draw, up to its pixel shader.
bool makeADraw(std::span<const lookup::Variant* const> variants) {
  const auto has = [&](gcn::Stage stage) {
    return u32{std::ranges::any_of(
        variants, [&](const auto* variant) { return variant->reflection().stage == stage; })};
  };
  gcn::Registers registers;
  registers.vgtShaderStagesEn = gcn::stages_en::hull.holding(has(gcn::Stage::Hull)) |
                                gcn::stages_en::geometry.holding(has(gcn::Stage::Geometry));
  std::vector<gcn::Stage> expected;
  registers.forEachStageBeforePixels([&](gcn::Stage stage) { expected.push_back(stage); });
  return std::ranges::equal(variants, expected, {},
                            [](const auto* variant) { return variant->reflection().stage; });
}

std::string nameOfRecord(std::string_view kind, const Hash& id) {
  return fmt::format("{} {:016x}", kind, id.low);
}

template <typename Record>
Record requireReadable(std::optional<Record> record) {
  if (!record) {
    fail(ErrorCode::BadInput, "its record is damaged, or of a kind that this version cannot read");
  }
  return std::move(*record);
}

} // namespace

void HostCache::rebuild(const RecipeRecord& recipe,
                        std::span<const lookup::Variant* const> variants) {
  WordReader::require(!variants.empty());
  const bool draws = recipe.primitiveType != 0;
  const gcn::Stage last = variants.back()->reflection().stage;
  const lookup::Variant* pixel = draws && last == gcn::Stage::Pixel ? variants.back() : nullptr;
  variants = variants.first(variants.size() - (pixel != nullptr ? 1 : 0));
  WordReader::require(draws ? makeADraw(variants)
                            : variants.size() == 1 && last == gcn::Stage::Compute);
  lookup::Stages stages;
  for (const lookup::Variant* variant : variants) {
    stages.add(variant);
  }
  vulkan::DrawKey draw;
  if (draws) {
    const lookup::Assembly assembly = lookup::assemblyOf(recipe.primitiveType);
    if (const Error* refusal =
            stages.link(translator_, assembly, recipe.state.last_provoking_vertex != 0, pixel)) {
      throw Failure(*refusal);
    }
    WordReader::require(pixel != nullptr || std::bit_cast<u64>(recipe.orders) == 0);
    draw = {recipe.state, stages.shape, recipe.orders, dynamicGroups_, device_.capabilities()};
  }
  pipelines_.get(keyOf(stages, draw), {recipeFor(stages, draw)});
}

HostCache::WarmedUp HostCache::warmUp(const std::function<bool(std::size_t, std::size_t)>& progress,
                                      u32 threads) {
  WarmedUp warmed;
  if (!file_) {
    return warmed;
  }
  // In this order, a recipe that another process adds meanwhile never lacks its inputs.
  const std::vector<Hash> recipes = file_->store().ids(store::Kind::Recipe);
  const std::vector<Hash> inputs = file_->store().ids(store::Kind::Input);
  std::atomic<bool> goesOn = true;
  std::size_t done = 0;
  const auto buildAll = [&](std::string_view kind, const std::vector<Hash>& ids, std::size_t& count,
                            auto build) {
    std::vector<Result<void>> results(ids.size());
    forEachInParallel(
        ids.size(), threads != 0 ? threads : workerCount_ + 1,
        [&](std::size_t i) {
          if (goesOn) {
            results[i] = guarded([&] {
              lookup::Reclaimer::Reader reader(translator_.reclaimer());
              const lookup::Reclaimer::Visit visit(reader);
              build(ids[i]);
            });
          }
        },
        [&](std::size_t i) {
          if (goesOn) {
            if (results[i]) {
              ++count;
            } else {
              Error& error = warmed.passedOver.emplace_back(std::move(results[i].error()));
              error.message = fmt::format("{}: {}", nameOfRecord(kind, ids[i]), error.message);
            }
            goesOn = progress(++done, inputs.size() + recipes.size());
          }
          // Translation outruns the disk, and the store drops what does not fit its queue.
          if (constexpr std::size_t batch = 4096; i % batch == batch - 1) {
            file_->settle();
          }
        });
  };

  std::map<Hash, std::shared_ptr<const lookup::Variant>> restored;
  for (const Hash& id : inputs) {
    restored.emplace(id, nullptr);
  }
  buildAll("shader", inputs, warmed.shaders, [&](const Hash& id) {
    restored.at(id) =
        translator_.restore(id, requireReadable(file_->findInput(id))).shared_from_this();
  });
  buildAll("pipeline", recipes, warmed.pipelines, [&](const Hash& id) {
    const RecipeRecord recipe = requireReadable(file_->findRecipe(id));
    std::vector<const lookup::Variant*> variants;
    variants.reserve(recipe.inputs.size());
    for (const Hash& input : recipe.inputs) {
      const auto found = restored.find(input);
      if (found == restored.end() || found->second == nullptr) {
        fail(ErrorCode::BadInput, "its {} {}", nameOfRecord("shader", input),
             found == restored.end() ? "is not in the file" : "was passed over");
      }
      variants.push_back(found->second.get());
    }
    rebuild(recipe, variants);
  });
  return warmed;
}

} // namespace gcnspv::host
