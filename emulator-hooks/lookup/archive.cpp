#include "emulator-hooks/lookup/archive.hpp"

#include "emulator-hooks/lookup/profile_fields.hpp"
#include "emulator-hooks/lookup/reflection_fields.hpp"
#include "gcn/isa/register_map.hpp"
#include "transform/resources/transfer.hpp"

#include <bit>

namespace gcnspv::lookup {
namespace {

// A structured binding does not compile unless it names every member, so none can be forgotten.
#define GCNSPV_MEMBERS(Type, ...)                                                                  \
  template <typename Visitor>                                                                      \
  void visitMembers(Visitor& visitor, Type& value) {                                               \
    auto& [__VA_ARGS__] = value;                                                                   \
    visitAll(visitor, __VA_ARGS__);                                                                \
  }

template <typename Visitor, typename... Members>
void visitAll(Visitor& visitor, Members&... members) {
  (visitor(members), ...);
}

/// For the profile, and the reflection and its parts, which have tables.
template <typename Visitor, typename Struct>
void visitMembers(Visitor& visitor, Struct& value) {
  forEachField(value, [&](auto /*key*/, auto& member) { visitor(member); });
}

GCNSPV_MEMBERS(BindingLayout, a, b, c, d)
GCNSPV_MEMBERS(TranslationOptions, a, b, c, d, e, f, g, h, i)
GCNSPV_MEMBERS(BufferUse, a, b, c, d, e, f)
GCNSPV_MEMBERS(ResourcePlan::Operation, a, b, c, d, e)
GCNSPV_MEMBERS(ResourcePlan::Requirement, a, b, c)
GCNSPV_MEMBERS(ResourcePlan::RegisterRequirement, a, b, c)
GCNSPV_MEMBERS(ResourcePlan::CalledCode, a, b, c)
GCNSPV_MEMBERS(ResourcePlan::Buffer, a, b, c, d)
GCNSPV_MEMBERS(ResourcePlan::UsedDescriptor, a, b)
GCNSPV_MEMBERS(ResourcePlan::Aliasing, a, b, c)
GCNSPV_MEMBERS(ResourcePlan::VertexBuffer, a, b, c)
GCNSPV_MEMBERS(ImageReach, a, b)
GCNSPV_MEMBERS(ResourcePlan::ImageOverlap, a, b, c, d, e, f)
GCNSPV_MEMBERS(gcn::TextureExample, a, b, c)
GCNSPV_MEMBERS(ResourcePlan, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
GCNSPV_MEMBERS(Translation, a, b, c)
#undef GCNSPV_MEMBERS

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

struct MemberWriter {
  WordWriter& out;

  template <typename T>
  void operator()(const T& value) {
    if constexpr (Scalar<T>) {
      out.add(static_cast<std::conditional_t<sizeof(T) == 8, u64, u32>>(value));
    } else {
      visitMembers(*this, const_cast<T&>(value));
    }
  }
  template <typename T, std::size_t Size>
  void operator()(const std::array<T, Size>& items) {
    std::ranges::for_each(items, *this);
  }
  template <typename T>
  void operator()(const Vec<T>& items) {
    out.add(static_cast<u32>(items.size()));
    std::ranges::for_each(items, *this);
  }
  template <typename T>
  void operator()(const std::optional<T>& item) {
    (*this)(item.has_value());
    (*this)(item.value_or(T{}));
  }
  void operator()(std::string_view text) { out.addBytes(std::as_bytes(std::span(text))); }
};

struct MemberReader {
  WordReader& in;
  std::list<std::string>& texts;

  template <typename T>
  void operator()(T& value) {
    if constexpr (Scalar<T>) {
      value = static_cast<T>(sizeof(T) == 8 ? in.doubleWord() : in.word());
    } else {
      visitMembers(*this, value);
    }
  }
  template <typename T, std::size_t Size>
  void operator()(std::array<T, Size>& items) {
    std::ranges::for_each(items, *this);
  }
  template <typename T>
  void operator()(Vec<T>& items) {
    items.resize(in.count());
    std::ranges::for_each(items, *this);
  }
  template <typename T>
  void operator()(std::optional<T>& item) {
    const bool isThere = in.word() != 0;
    (*this)(item.emplace());
    if (!isThere) {
      item.reset();
    }
  }
  void operator()(std::string_view& text) {
    const std::span<const std::byte> bytes = in.bytes();
    text = texts.emplace_back(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
};

/// What a lookup hands out is as long as the reflection says.
void requireConsistent(const Translation& translation) {
  const auto& [spirv, reflection, plan] = translation;
  WordReader::require(indexOf(reflection.stage) < gcn::stageCount &&
                      reflection.primitives.output <= Primitive::Triangle &&
                      reflection.waveModel <= WaveModel::Folded &&
                      plan.buffers.size() ==
                          reflection.buffers.size() +
                              std::popcount(reflection.primitives.streamOutBuffers) &&
                      plan.images.size() == reflection.images.size() &&
                      plan.samplers.size() == reflection.samplers.size() &&
                      plan.parameters.size() == reflection.parameterWords &&
                      plan.vertexBuffers.size() == reflection.vertexAttributes.size() &&
                      plan.pagedBuffers.size() == reflection.pagedBuffers.size());
  if (const std::optional<Transfer>& transfer = reflection.transfer) {
    WordReader::require(plan.transferWords.size() == transferWordCount &&
                        std::max(transfer->destination.index, transfer->source.index) <
                            reflection.buffers.size() &&
                        transfer->valueBytes <= 4 * mostTransferValues &&
                        (transfer->elementsPerCheck == 0) == (transfer->checkStep == 0));
  }
}

// Of a GuestInput's second word.
constexpr BitField genericBit{0, 1};
constexpr BitField neoBit{1, 1};
constexpr BitField examplesBit{2, 1};

} // namespace

std::vector<u32> encode(const GuestInput& input) {
  WordWriter out;
  out.add(indexOf(input.stage));
  out.add(genericBit.holding(input.generic) | neoBit.holding(input.registers.neo != 0) |
          examplesBit.holding(!input.examples.empty()));
  const std::size_t registerCount = out.words.size();
  out.add(0U);
  for (u32 index = 0; index < gcn::registerWords; ++index) {
    if (const u32 value = input.registers.word(index); value != 0) {
      ++out.words[registerCount];
      out.add(gcn::registerNumber(index));
      out.add(value);
    }
  }
  out.add(static_cast<u32>(input.memory.regions().size()));
  for (const auto& [address, bytes] : input.memory.regions()) {
    out.add(address);
    out.addBytes(std::as_bytes(std::span(bytes)));
  }
  if (!input.examples.empty()) {
    MemberWriter{out}(input.examples);
  }
  return std::move(out.words);
}

GuestInput decodeInput(std::span<const u32> words) {
  WordReader in(words);
  const u32 stage = in.word();
  WordReader::require(stage < gcn::stageCount);
  const u32 flags = in.word();
  GuestInput input{static_cast<gcn::Stage>(stage), genericBit.of(flags) != 0};
  input.registers.neo = neoBit.of(flags);
  for (u32 left = in.count(); left > 0; --left) {
    const u32 number = in.word();
    const u32 value = in.word();
    gcn::restoreRegister(input.registers, number, value);
  }
  for (u32 left = in.count(); left > 0; --left) {
    const u64 address = in.doubleWord();
    input.memory.map(address, bytesOf(in.bytes()));
  }
  if (std::list<std::string> noTexts; examplesBit.of(flags) != 0) {
    MemberReader{in, noTexts}(input.examples);
  }
  return input;
}

std::vector<u32> encode(const StoredTranslation& stored) {
  WordWriter out;
  out.add(stored.inputId);
  MemberWriter{out}(stored.translation);
  return std::move(out.words);
}

StoredTranslation decodeTranslation(std::span<const u32> words) {
  WordReader in(words);
  StoredTranslation stored{in.hash()};
  MemberReader{in, stored.texts}(stored.translation);
  requireConsistent(stored.translation);
  return stored;
}

void write(WordWriter& writer, const TranslationOptions& options) {
  MemberWriter{writer}(options);
}

void write(WordWriter& writer, const Reflection& reflection) {
  MemberWriter{writer}(reflection);
}

void writeShape(WordWriter& writer, const ResourcePlan& plan) {
  ResourcePlan shape = plan;
  for (ResourcePlan::Requirement& requirement : shape.requirements) {
    requirement.value = 0;
  }
  for (ResourcePlan::RegisterRequirement& requirement : shape.registers) {
    requirement.value = 0;
  }
  for (ResourcePlan::CalledCode& code : shape.calledCode) {
    std::ranges::fill(code.words, 0);
  }
  MemberWriter{writer}(shape);
}

} // namespace gcnspv::lookup
