#include "transform/wave/mixed_layouts.hpp"

#include "transform/wave/image_traffic.hpp"
#include "transform/wave/scratch_accesses.hpp"

namespace gcnspv {
namespace {

/// A T# or a V#, and when it is first written and last read. A whole loop has one time.
struct UsedMemory {
  std::array<ResourcePlan::Node, 8> words;
  ImageReach reach;
  bool isBuffer = false;
  u32 firstWrite = ~0U;
  u32 lastRead = 0;
};

Vec<UsedMemory> findUsedMemory(const ir::Module& module, const ir::Function& lifted,
                               const gcn::Shader& shader, ResourceTracer& tracer) {
  const ScratchAccesses scratch(module, lifted, shader);
  Vec<UsedMemory> used;
  u32 time = 0;
  const auto note = [&](const UsedMemory& memory, bool reads, bool writes) {
    const auto found = std::ranges::find_if(used, [&](const UsedMemory& each) {
      return each.words == memory.words && each.reach == memory.reach &&
             each.isBuffer == memory.isBuffer;
    });
    UsedMemory& entry = found != used.end() ? *found : used.emplace_back(memory);
    entry.firstWrite = writes ? std::min(entry.firstWrite, time) : entry.firstWrite;
    entry.lastRead = reads ? time : entry.lastRead;
  };
  u32 loopEnd = 0;
  for (const ir::BlockId block : lifted.layout) {
    time += u32{indexOf(block) >= loopEnd};
    for (const ir::BlockId predecessor : lifted[block].predecessors) {
      loopEnd = std::max(loopEnd, indexOf(predecessor) + 1);
    }
    for (const ir::Id id : lifted[block].body) {
      time += u32{indexOf(block) >= loopEnd};
      if (gcn::isTextureOperation(module[id].op)) {
        const gcn::TextureOperation image(module, id);
        if (const auto words = tracer.traceTexture(image.texture())) {
          note({*words, ImageTraffic::reachOf(image)}, ImageTraffic::readsTexels(image),
               image.writes);
        }
      } else if (gcn::isBufferOperation(module[id].op) && !scratch.contains({module, id})) {
        const gcn::MemoryOperation buffer(module, id);
        note({memoryReachedBy(tracer, buffer), {}, true}, buffer.op != ir::Op::BufferStore,
             buffer.writes);
      }
    }
  }
  return used;
}

} // namespace

bool readsBackInAnotherLayout(const ir::Module& module, const ir::Function& lifted,
                              const gcn::Shader& shader, ResourceTracer& tracer) {
  const Vec<UsedMemory> used = findUsedMemory(module, lifted, shader, tracer);
  for (const UsedMemory& write : used) {
    for (const UsedMemory& read : used) {
      const UsedMemory& image = write.isBuffer ? read : write;
      const UsedMemory& other = write.isBuffer ? write : read;
      if (write.firstWrite <= read.lastRead && !image.isBuffer &&
          ImageTraffic::overlapNow(tracer, {image.words, other.words, image.reach, other.reach,
                                            other.isBuffer}) == Overlap::Other) {
        return true;
      }
    }
  }
  return false;
}

std::array<ResourcePlan::Node, 8> memoryReachedBy(ResourceTracer& tracer,
                                                  const gcn::MemoryOperation& access) {
  std::array<ResourcePlan::Node, 8> words{};
  words.fill(tracer.constant(0));
  if (const auto traced = tracer.traceBuffer(access.descriptor());
      traced && access.access.absolute == 0) {
    std::ranges::copy(*traced, words.begin());
    return words;
  }
  using Field = gcn::BufferDescriptor;
  for (const gcn::DescriptorField field : {Field::stride, Field::records}) {
    words[field.word] = tracer.constant(field.bits.mask());
  }
  return words;
}

} // namespace gcnspv
