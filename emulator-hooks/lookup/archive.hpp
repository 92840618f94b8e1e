#pragma once

#include "emulator-hooks/lookup/region_memory.hpp"
#include "emulator-hooks/lookup/word_stream.hpp"
#include "emulator-hooks/translate.hpp"

#include <list>

namespace gcnspv::lookup {

/// All that one translation read. Its form is stable, so that any later translator can start anew.
struct GuestInput {
  gcn::Stage stage = gcn::Stage::Compute;
  bool generic = false;
  gcn::Registers registers;
  RegionMemory memory;
  Vec<gcn::TextureExample> examples;
};

/// Its form belongs to one build of the translator.
struct StoredTranslation {
  Hash inputId;
  Translation translation;
  std::list<std::string> texts; ///< What a decoded reflection's views refer to.
};

std::vector<u32> encode(const GuestInput& input);
std::vector<u32> encode(const StoredTranslation& stored);
// Both throw a Failure if the words are malformed.
GuestInput decodeInput(std::span<const u32> words);
StoredTranslation decodeTranslation(std::span<const u32> words);

void write(WordWriter& writer, const TranslationOptions& options);
void write(WordWriter& writer, const Reflection& reflection);
/// All but what the requirements are to equal.
void writeShape(WordWriter& writer, const ResourcePlan& plan);

/// A hash of the translator's source code.
Hash translatorId();

/// Keeps translations from one run to the next. Any number of threads may call it.
class Archive {
public:
  virtual ~Archive() = default;

  /// `program` stands for the code, the stage, the settings and the translator.
  virtual std::vector<StoredTranslation> load(const Hash& program) = 0;
  virtual void save(const Hash& program, const Hash& key, const StoredTranslation& stored) = 0;
  virtual void save(const Hash& inputId, const GuestInput& input) = 0;
  /// What has been saved so far may be loaded again.
  virtual void expectReloads() {}
};

} // namespace gcnspv::lookup
