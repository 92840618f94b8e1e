#include "emulator-hooks/lookup/compiled_plan.hpp"

#include "gcn/isa/texel_formats.hpp"
#include "ir/evaluate.hpp"

#include <algorithm>
#include <atomic>

namespace gcnspv::lookup {
namespace {

/// From the base. A binding ends 128 KiB short of 4 GiB, where shaders send what must miss it.
constexpr u64 unboundedSize = 0xfffe0000 - 256;

/// The data and the number format, side by side in a T#'s second word.
constexpr BitField textureFormats{gcn::TextureDescriptor::dataFormat.bits.offset, 10};
constexpr auto texelKinds = [] {
  std::array<u8, 1 << textureFormats.width> kinds{};
  for (u32 formats = 0; formats < kinds.size(); ++formats) {
    kinds[formats] = static_cast<u8>(gcn::texelKindOf(textureFormats.holding(formats)));
  }
  return kinds;
}();

/// Of all contexts and translators, as their work may run on one device.
u32 nextSerial() {
  static std::atomic<u32> serial;
  return serial.fetch_add(1, std::memory_order_relaxed);
}

gcn::BufferDescriptor descriptorAt(const std::array<u32, 4>& words, const u32* slots) {
  return {{{slots[words[0]], slots[words[1]], slots[words[2]], slots[words[3]]}}};
}

gcnspv_guest_buffer guestBufferOf(const gcn::BufferDescriptor& descriptor) {
  const auto [a, b, c, d] = descriptor.words;
  return {descriptor.base(), descriptor.sizeInBytes(), {a, b, c, d}};
}

void setPair(u32* slots, u64 value) {
  slots[0] = static_cast<u32>(value);
  slots[1] = static_cast<u32>(value >> 32);
}

[[gnu::noinline]] void makeRoom(PlanOutput& out, u32 count) {
  out.words.resize(count);
  out.ranges.resize(count);
  out.guestBuffers.resize(count);
  out.reads.resize(count);
  out.strides.resize(count);
  out.room = count;
}

} // namespace

Hash CompiledPlan::keyOf(const ResourcePlan& plan, const Hash& seed) {
  Vec<u32> words;
  for (const ResourcePlan::CalledCode& code : plan.calledCode) {
    words.insert(words.end(), code.words.begin(), code.words.end());
  }
  words.resize(words.size() + seedWords);
  std::memcpy(std::span(words).last(seedWords).data(), &seed, sizeof seed);
  for (const ResourcePlan::Requirement& requirement : plan.requirements) {
    words.push_back(requirement.value);
  }
  u32 drawTraits = 0;
  for (const ResourcePlan::RegisterRequirement& requirement : plan.registers) {
    (requirement.index == gcn::drawTraitsIndex ? drawTraits : words.emplace_back()) =
        requirement.value;
  }
  words.push_back(drawTraits);
  return hashAll(words);
}

// This folder's inlining attributes keep the common path in one function and rare ones out of it.
// Without them, a warm lookup of engines' shaders takes 20% more instructions.
[[gnu::flatten, gnu::noinline]] bool CompiledPlan::run(const gcn::Registers& registers,
                                                       const gcn::GuestMemory& memory,
                                                       PlanOutput& out) const {
  compute(registers, memory, out);
  if (out.unmappedAddress || !readCalledCode(memory, out) ||
      (!lists_.aliasing.empty() && !aliasesAsAssumed(out.words.data())) ||
      (!lists_.imageOverlaps.empty() && !imagesOverlapAsAssumed(out.words.data()))) {
    return false;
  }
  out.key.reset();
  if (!meetsRequirements(registers, out.words.data())) {
    out.key = makeKey(registers, out.words.data());
  }
  bind(out);
  return true;
}

[[gnu::flatten]] const std::vector<u32>& CompiledPlan::observe(const gcn::Registers& registers,
                                                               const gcn::GuestMemory& memory,
                                                               PlanOutput& out) const {
  out.unmappedSlots = 0;
  compute(registers, memory, out);
  const u32* const slots = out.words.data();
  out.observed.resize(lists_.keySlots.size() + lists_.keyRegisters.size() +
                      u32{drawTraits_.mask != 0} + lists_.aliasing.size() +
                      lists_.imageOverlaps.size());
  u32* next = copyKeyBits(registers, slots, out.observed.data());
  if (drawTraits_.mask != 0) {
    *next++ = gcn::drawTraitsOf(registers) & drawTraits_.mask;
  }
  for (const Aliasing& pair : lists_.aliasing) {
    *next++ = u32{holds(pair, slots)};
  }
  for (const ImagePair<Slot>& pair : lists_.imageOverlaps) {
    *next++ = indexOf(overlapOf(pair, slots));
  }
  bind(out);
  return out.observed;
}

void CompiledPlan::compute(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                           PlanOutput& out) const {
  if (out.room < room_) {
    makeRoom(out, room_);
  }
  out.unmappedAddress.reset();
  u32* const slots = out.words.data();
  const gcn::ProgramRegisters& program = registers.program(stage_);
  setPair(slots + codeAddressSlot, program.codeAddress() & gcn::addressMask);
  std::memcpy(slots + userDataSlot, program.userData.data(), sizeof program.userData);
  std::ranges::copy(lists_.constants, slots + firstConstantSlot);

  for (const Instruction& step : lists_.steps) {
    const auto& [kind, result, a, b, c] = step;
    switch (kind) {
    case Kind::Read:
      read(a, memory, out);
      break;
      // clang-format off
    case Kind::AnyOperation:  apply(step, slots); break;
    case Kind::RegisterWord:  slots[result] = registers.word(a); break;
    case Kind::LookupSerial:  slots[result] = nextSerial(); break;
    case Kind::TexelKind:     slots[result] = texelKinds[textureFormats.of(slots[a])]; break;
    case Kind::ValidBuffer:   slots[result] = u32{gcn::isValidBuffer(slots[a], slots[b])}; break;
    case Kind::ValidTexture:  slots[result] = u32{gcn::isValidTexture(slots[a], slots[b], slots[c])}; break;
    case Kind::Add:           slots[result] = slots[a] + slots[b]; break;
    case Kind::Subtract:      slots[result] = slots[a] - slots[b]; break;
    case Kind::Multiply:      slots[result] = slots[a] * slots[b]; break;
    case Kind::And:           slots[result] = slots[a] & slots[b]; break;
    case Kind::Or:            slots[result] = slots[a] | slots[b]; break;
    case Kind::Maximum:       slots[result] = std::max(slots[a], slots[b]); break;
    case Kind::Field:         slots[result] = slots[a] >> b & c; break;
    case Kind::Equal:         slots[result] = u32{slots[a] == slots[b]}; break;
    case Kind::NotEqual:      slots[result] = u32{slots[a] != slots[b]}; break;
    case Kind::Less:          slots[result] = u32{slots[a] < slots[b]}; break;
    case Kind::Select:        slots[result] = slots[slots[a] != 0 ? b : c]; break;
      // clang-format on
    }
  }
}

[[gnu::noinline]] void CompiledPlan::apply(const Instruction& step, u32* slots) const {
  const auto& [op, width, resultWidth, inputs] = lists_.anyOperations[step.a];
  const u64 value =
      ir::evaluate(op, width, {inputs[0].in(slots), inputs[1].in(slots), inputs[2].in(slots)})
          .value_or(0);
  setPair(slots + step.result, value & ir::allOnes(resultWidth));
}

void CompiledPlan::read(u32 index, const gcn::GuestMemory& memory, PlanOutput& out) const {
  const Read& read = lists_.reads[index];
  u32* const slots = out.words.data();
  const u64 address = ResourcePlan::loadAddress(read.address.in(slots), read.offset);
  out.reads[index] = {address, 4 * read.count};
  if (!memory.readWords(address, {slots + read.first, read.count})) {
    readWordByWord(read, address, memory, out);
  }
}

[[gnu::noinline]] void CompiledPlan::readWordByWord(const Read& read, u64 address,
                                                    const gcn::GuestMemory& memory,
                                                    PlanOutput& out) {
  for (u32 i = 0; i < read.count; ++i) {
    u32& word = out.words[read.first + i];
    const u64 at = ResourcePlan::loadAddress(address, 4 * i);
    if (!memory.readWords(at, {&word, 1})) {
      word = 0;
      if ((read.mustBeMapped >> i & 1) != 0) {
        out.unmappedAddress = out.unmappedAddress.value_or(at);
        out.unmappedSlots = (out.unmappedSlots + read.first + i) * 0x9e3779b97f4a7c15;
      }
    }
  }
}

bool CompiledPlan::holds(const Aliasing& pair, const u32* slots) {
  const UsedBuffer first(descriptorAt(pair.words[0], slots), pair.uses[0]);
  const UsedBuffer second(descriptorAt(pair.words[1], slots), pair.uses[1]);
  return pair.areApart ? first.isApartFrom(second) : first.isLaidOutLike(second);
}

Overlap CompiledPlan::overlapOf(const ImagePair<Slot>& pair, const u32* slots) {
  return findOverlap(pair.withWords([&](Slot slot) { return slots[slot]; }));
}

[[gnu::noinline]] bool CompiledPlan::aliasesAsAssumed(const u32* slots) const {
  return std::ranges::all_of(lists_.aliasing,
                             [&](const Aliasing& pair) { return holds(pair, slots); });
}

[[gnu::noinline]] bool CompiledPlan::imagesOverlapAsAssumed(const u32* slots) const {
  return std::ranges::all_of(lists_.imageOverlaps, [&](const ImagePair<Slot>& pair) {
    return overlapOf(pair, slots) == pair.overlap;
  });
}

bool CompiledPlan::readCalledCode(const gcn::GuestMemory& memory, PlanOutput& out) const {
  u32* const slots = out.words.data();
  u32* words = slots + firstCalledWord_;
  gcnspv_range* range = out.reads.data() + lists_.reads.size();
  for (const auto& [start, offset, count] : lists_.calledCode) {
    const u64 address = (start.in(slots) + offset) & gcn::addressMask;
    if (!memory.readWords(address, {words, count})) {
      return false;
    }
    *range++ = {address, 4 * count};
    words += count;
  }
  return true;
}

bool CompiledPlan::meetsRequirements(const gcn::Registers& registers, const u32* slots) const {
  u32 differences = 0;
  if (drawTraits_.mask != 0) {
    differences = (gcn::drawTraitsOf(registers) & drawTraits_.mask) ^ drawTraits_.value;
  }
  for (const Bits& bits : lists_.keySlots) {
    differences |= (slots[bits.index] & bits.mask) ^ bits.value;
  }
  for (const Bits& bits : lists_.keyRegisters) {
    differences |= (registers.word(bits.index) & bits.mask) ^ bits.value;
  }
  return differences == 0 &&
         std::equal(lists_.calledWords.begin(), lists_.calledWords.end(), slots + firstCalledWord_);
}

u32* CompiledPlan::copyKeyBits(const gcn::Registers& registers, const u32* slots, u32* next) const {
  for (const Bits& bits : lists_.keySlots) {
    *next++ = slots[bits.index] & bits.mask;
  }
  for (const Bits& bits : lists_.keyRegisters) {
    *next++ = registers.word(bits.index) & bits.mask;
  }
  return next;
}

[[gnu::noinline]] Hash CompiledPlan::makeKey(const gcn::Registers& registers, u32* slots) const {
  u32* next = slots + firstCalledWord_ + lists_.calledWords.size();
  std::memcpy(next, &seed_, sizeof seed_);
  next = copyKeyBits(registers, slots, next + seedWords);
  *next++ = gcn::drawTraitsOf(registers) & drawTraits_.mask;
  return hashAll(std::span(slots + firstCalledWord_, next));
}

void CompiledPlan::bind(PlanOutput& out) const {
  u32* const slots = out.words.data();
  for (const auto& [from, to] : lists_.wordMoves) {
    slots[to] = slots[from];
  }
  for (const auto& [from, to] : lists_.fourWordMoves) {
    std::memcpy(slots + to, slots + from, 4 * sizeof *slots);
  }
  gcnspv_buffer_range* range = out.ranges.data();
  out.bound.buffers = range;
  gcnspv_guest_buffer* guestBuffer = out.guestBuffers.data();
  out.bound.guest_buffers = guestBuffer;
  for (const Buffer& buffer : lists_.buffers) {
    const gcn::BufferDescriptor descriptor = descriptorAt(buffer.words, slots);
    *guestBuffer++ = guestBufferOf(descriptor);
    *range++ = rangeOf(buffer, descriptor);
  }
  out.bound.paged_buffers = guestBuffer;
  for (const Descriptor& words : lists_.pagedBuffers) {
    *guestBuffer++ = guestBufferOf(descriptorAt(words, slots));
  }
  out.bound.vertex_buffers = range;
  u32* stride = out.strides.data();
  out.bound.vertex_strides = stride;
  for (const VertexBuffer& buffer : lists_.vertexBuffers) {
    *stride++ = descriptorAt(buffer.words, slots)[gcn::BufferDescriptor::stride];
    *range++ = rangeOf(buffer, slots);
  }
  out.bound.images = slots + firstImage_;
  out.bound.samplers = slots + firstSampler_;
  out.bound.parameters = slots + firstParameter_;
  out.bound.reads = out.reads.data();
  out.bound.read_count = lists_.reads.size() + lists_.calledCode.size();
  out.bound.invalid_descriptor_count = 0;
  if (firstInvalid_ != firstCalledWord_) {
    listInvalid(out);
  }
}

[[gnu::noinline]] void CompiledPlan::listInvalid(PlanOutput& out) const {
  out.invalid.clear();
  for (Slot next = firstInvalid_; next < firstCalledWord_; next += 9) {
    const std::span words(&out.words[next + 1], 8);
    // Zeros are how a game says that nothing is bound.
    if (std::ranges::count(words, 0) != std::ssize(words)) {
      out.invalid.push_back({static_cast<gcnspv_descriptor_type>(out.words[next])});
      std::ranges::copy(words, out.invalid.back().words);
    }
  }
  out.bound.invalid_descriptors = out.invalid.data();
  out.bound.invalid_descriptor_count = out.invalid.size();
}

gcnspv_buffer_range CompiledPlan::rangeOf(const Buffer& buffer,
                                          const gcn::BufferDescriptor& descriptor) const {
  using Field = gcn::BufferDescriptor;
  const u64 base = descriptor.base();
  const u64 start = base & ~u64{bufferAlignment_ - 1};
  if (descriptor.sizeInBytes() == 0) {
    return {start, 0, base};
  }
  const u32 stride = descriptor[Field::stride];
  u64 reach = descriptor.sizeInBytes() + buffer.overhang;
  if (buffer.overhang != 0 && stride != 0 && buffer.unbounded) {
    reach = unboundedSize;
  } else if (buffer.overhang != 0 && descriptor[Field::swizzleEnable] != 0) {
    // Swizzling spreads the last records over a whole group of at most 64, in elements of at most
    // 16 bytes, and it multiplies an offset that is not checked.
    reach += gcn::waveSize * (u64{stride} + 16 + buffer.overhang);
  }
  reach = std::min(reach, unboundedSize);
  return {start, ((base - start) & ~u64{3}) + ((reach + 3) & ~u64{3}), base,
          u32{!buffer.mustBeMapped}};
}

gcnspv_buffer_range CompiledPlan::rangeOf(const VertexBuffer& buffer, const u32* slots) {
  const gcn::BufferDescriptor descriptor = descriptorAt(buffer.words, slots);
  const u64 size = descriptor.sizeInBytes();
  const u64 skipped =
      u64{slots[buffer.firstRecord]} * descriptor[gcn::BufferDescriptor::stride] + buffer.offset;
  const u64 start = descriptor.base() + skipped;
  return {start, size - std::min(size, skipped), start};
}

} // namespace gcnspv::lookup
