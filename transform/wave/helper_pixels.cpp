#include "transform/wave/helper_pixels.hpp"

#include "gcn/guest_operations.hpp"
#include "gcn/texture_operation.hpp"
#include "ir/analysis/lane_extent.hpp"
#include "ir/rewriter.hpp"
#include "transform/opt/passes.hpp"
#include "transform/wave/scratch_accesses.hpp"

#include <functional>

namespace gcnspv {
namespace {

using namespace ir;

/// Applies an operation on words to each word of a value.
Value byWords(Value value, const std::function<Value(Value)>& change) {
  Builder& builder = *value.builder;
  const Id type = value.type();
  if (type == type::Bool) {
    return change(asWord(value)) != 0;
  }
  if (widthOf(type) == 32) {
    return change(value.as(type::U32)).as(type);
  }
  if (widthOf(type) == 64) {
    const Value low = change(value.low());
    return pack64(low, change(value.high()), type);
  }
  Vec<Value> components;
  for (u32 i = 0; i < builder.module.literal(type, 1); ++i) {
    components.push_back(byWords(value.component(i), change));
  }
  return builder.vector(components);
}

Value withinQuads(Value word, u32 choices) {
  return word.builder->emit(Op::Swizzle, type::U32, {word, Literal(gcn::quadSwizzle | choices)});
}

class WriteDelegator {
public:
  WriteDelegator(Builder& builder, const Uniformity& uniformity)
      : module_(builder.module), builder_(builder), uniformity_(uniformity), extents_(module_) {
    launched_ = builder_.emit(Op::LaunchMask, type::U64, {});
    inQuad_ = builder_.emit(Op::LaneId, type::U32, {}) & 3;
    isDelegate_ = inQuad_ == launched_.low().apply(Op::GlslFindILsb);
  }

  Value delegated(Id write) {
    const Instruction original = module_[write];
    // The new guard keeps the old one's extent, so that absent lanes stay unseen.
    const bool staysInQuads = extents_.of(module_.operand(write, 0)) == LaneExtent::Quads;
    const Value acts = staysInQuads
                           ? isDelegate_ & launched_.apply(Op::WholeQuads).test(Op::LaneBit)
                           : isDelegate_;
    Value result;
    Vec<Value> words;
    for (u32 owner = 0; owner < 4; ++owner) {
      const auto fromOwner = [&](Value word) { return withinQuads(word, owner * 0b01010101); };
      OperandList operands;
      for (u32 i = 0; i < original.operandCount; ++i) {
        Value operand = builder_.value(module_.operand(write, i));
        if (original.isLiteral(i)) {
          operands.add(Literal(operand.id));
          continue;
        }
        operand = uniformity_.varies(operand.id) ? byWords(operand, fromOwner) : operand;
        operands.add(i == 0 ? operand & acts : operand);
      }
      const Value old = builder_.emit(original.op, original.type, operands);
      if (original.type != Id::None && original.type != type::Void) {
        // Each word so far, in the order in which `byWords` visits them.
        std::size_t next = 0;
        result = byWords(old, [&](Value word) {
          words.resize(std::max(words.size(), next + 1), builder_.word(0));
          Value& held = words[next++];
          return held = (inQuad_ == owner).select(fromDelegate(word), held);
        });
      }
    }
    return result;
  }

private:
  Value fromDelegate(Value word) {
    word = isDelegate_.select(word, 0);
    word = word | withinQuads(word, 0b10110001);
    return word | withinQuads(word, 0b01001110);
  }

  Module& module_;
  Builder& builder_;
  const Uniformity& uniformity_;
  LaneExtents extents_;
  Value launched_;
  Value inQuad_;
  Value isDelegate_;
};

} // namespace

bool helpersShow(const Module& module, const Function& lifted, const Uniformity& uniformity) {
  if (!uniformity.hasAny(Op::TextureSample, Op::Swizzle)) {
    return false;
  }
  Table<Id, u8> isRead(module.idCount());
  Vec<Id> worklist;
  const auto read = [&](Id id) {
    if ((uniformity.varies(id) || uniformity.comesFromLanes(id)) &&
        std::exchange(isRead[id], 1) == 0) {
      worklist.push_back(id);
    }
  };
  for (const Block& block : lifted.blocks) {
    for (const Id id : block.body) {
      if (module[id].op == Op::Swizzle) {
        read(id);
      } else if (module[id].op == Op::TextureSample) {
        // The register after these two is mostly no coordinate, and holds anything.
        const gcn::TextureOperation sample(module, id);
        const u32 first = sample.control.leadingWords();
        read(sample.address(first));
        read(sample.address(first + 1));
      }
    }
  }
  while (!worklist.empty()) {
    const Id id = worklist.back();
    worklist.pop_back();
    if (module[id].op == Op::LaunchMask) {
      return true;
    }
    // Whole quads are the same whichever of their pixels were launched, and a sample was seen
    // above.
    if (module[id].op != Op::WholeQuads && module[id].op != Op::TextureSample) {
      module.forEachUse(id, read);
    }
  }
  return false;
}

Vec<Id> writesOfHelpers(const Module& module, const Function& lifted, const Uniformity& uniformity,
                        const gcn::Shader& shader) {
  Vec<Id> writes;
  if (!uniformity.hasAny(Op::BufferStore, Op::BufferAtomic, Op::SharedStore, Op::SharedAtomic,
                         Op::TextureWrite)) {
    return writes;
  }
  const ScratchAccesses scratch(module, lifted, shader);
  const auto isSharedWrite = [&](Id id) {
    const Op op = module[id].op;
    if (!gcn::isBufferOperation(op) && !gcn::isSharedOperation(op)) {
      return op == Op::TextureWrite;
    }
    const gcn::MemoryOperation operation(module, id);
    return operation.writes && (gcn::isSharedOperation(op) ? operation.access.inGds != 0
                                                           : !scratch.contains(operation));
  };
  LaneExtents extents(module);
  for (const Block& block : lifted.blocks) {
    std::ranges::copy_if(block.body, std::back_inserter(writes), [&](Id id) {
      return isSharedWrite(id) && extents.of(module.operand(id, 0)) != LaneExtent::Launched;
    });
  }
  return writes;
}

void delegateWrites(Module& module, Function& lifted, const Uniformity& uniformity,
                    std::span<const Id> writes) {
  Table<Id, u8> isWrite(module.idCount());
  for (const Id write : writes) {
    isWrite[write] = 1;
  }
  Rewriter rewriter(module, lifted);
  WriteDelegator delegator(rewriter.builder, uniformity);
  rewriter.expand([&](Id id) { return isWrite.getOr(id) != 0; },
                  [&](Value write) { return delegator.delegated(write.id); });
  forwardCopies(module, lifted);
  removeDeadCode(module, lifted);
}

} // namespace gcnspv
