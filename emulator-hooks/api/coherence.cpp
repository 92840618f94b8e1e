#include "emulator-hooks/api/boundary.hpp"
#include "emulator-hooks/lookup/transfers.hpp"
#include "gcn/isa/register_map.hpp"

#include <bit>

// The functions of the C API for what the GPU writes: its later input, pages, fills and copies.

using namespace gcnspv;

namespace {

/// The index in gcn::Registers of the first of `count` user-data registers; zero for none.
u32 userDataIndexOf(u32 number, bool isCompute, u32 count, const char* name) {
  if (number == 0) {
    return 0;
  }
  const gcn::Registers all;
  using enum gcn::ProgramSlot;
  for (const gcn::ProgramSlot slot : {Cs, Vs, Es, Ls}) {
    const u32 first = all.indexOf(all.program(slot).userData[0]);
    const u32 sgpr = number - gcn::registerNumber(first);
    if ((slot == Cs) == isCompute && sgpr <= gcn::userDataCount - count) {
      return first + sgpr;
    }
  }
  fail(ErrorCode::BadInput, "`{}` is {:#x}, which is not the number of {}", name, number,
       isCompute ? "COMPUTE_USER_DATA_0 to _13" : "a user-data register of the VS, ES or LS");
}

} // namespace

gcnspv_result gcnspv_set_indirect(gcnspv_context* context, const gcnspv_indirect* indirect,
                                  gcnspv_error* error) {
  return atBoundary(error, [&] {
    using namespace gcn::indirect_sgprs;
    gcn::Registers& registers = given(context, "context").registers;
    const auto named = indirect != nullptr ? imported(indirect, "indirect") : gcnspv_indirect{};
    registers.indirectSgprs =
        baseVertex.holding(userDataIndexOf(named.base_vertex, false, 1, "base_vertex")) |
        baseInstance.holding(userDataIndexOf(named.base_instance, false, 1, "base_instance")) |
        drawIndex.holding(userDataIndexOf(named.draw_index, false, 1, "draw_index")) |
        workgroupCounts.holding(
            userDataIndexOf(named.workgroup_counts, true, 3, "workgroup_counts"));
    constexpr BitField isIndirect = gcn::lookup_mode::indirect;
    registers.lookupMode =
        (registers.lookupMode & ~isIndirect.mask()) | isIndirect.holding(u32{indirect != nullptr});
  });
}

gcnspv_result gcnspv_set_device_loads(gcnspv_context* context, const gcnspv_device_loads* loads,
                                      gcnspv_error* error) {
  return atBoundary(error, [&] {
    using namespace gcn::lookup_mode;
    u32& mode = given(context, "context").registers.lookupMode;
    const auto wanted = loads != nullptr ? imported(loads, "loads") : gcnspv_device_loads{};
    if (wanted.stages >> gcn::stageCount != 0) {
      fail(ErrorCode::BadInput, "`stages` is {:#x}, which has a bit for no stage", wanted.stages);
    }
    context->withoutGpuWrites.hide(givenArray(wanted.ranges, wanted.range_count, "ranges"));
    mode = (mode & indirect.mask()) | loadsOnDevice.holding(wanted.stages) |
           loadsUnreadOnDevice.holding(u32{wanted.range_count != 0});
  });
}

size_t gcnspv_take_pages(uint32_t* report, gcnspv_page* pages, size_t room) {
  using namespace page_report;
  if (report == nullptr || pages == nullptr) {
    return 0;
  }
  size_t count = 0;
  for (u32 group = 0; group < summaryWords; ++group) {
    for (u32& leaves = report[group]; leaves != 0; leaves &= leaves - 1) {
      const u32 first = (32 * group + std::countr_zero(leaves)) * wordsPerLeaf;
      for (u32 word = first; word < first + wordsPerLeaf; ++word) {
        for (u32& marks = report[summaryWords + word]; marks != 0;) {
          if (count == room) {
            return count;
          }
          const BitField field{static_cast<u8>(std::countr_zero(marks) & ~1), 2};
          pages[count++] = {(u64{word} * 16 + field.offset / 2) * GCNSPV_PAGE_BYTES,
                            field.of(marks)};
          marks &= ~field.mask();
        }
      }
    }
  }
  report[anyMissWord] = 0;
  return count;
}

gcnspv_result gcnspv_find_transfer(const gcnspv_bound_stage* stage, const uint32_t* workgroups,
                                   gcnspv_transfer* transfer, gcnspv_error* error) {
  return atBoundary(error, [&] {
    // What it holds beside its size does not matter.
    const u32 size = given(transfer, "transfer").size;
    if (size < sizeof *transfer) {
      fail(ErrorCode::BadInput, "the size in `transfer` is {}; set it to the struct's sizeof",
           size);
    }
    given(given(stage, "stage").shader, "stage->shader");
    const std::span<const u32, 3> counts(&given(workgroups, "workgroups"), 3);
    *transfer = lookup::transferOf(*stage, counts).value_or(gcnspv_transfer{});
    transfer->size = size;
  });
}
