#include "gcn/listing/patching.hpp"

#include "gcn/dumps/cursor.hpp"
#include "gcn/dumps/formats.hpp"
#include "gcn/dumps/layout.hpp"
#include "gcn/listing/code_map.hpp"

#include <zlib.h>

namespace gcnspv::gcn {
namespace {

using namespace file_layout;

/// A copy of a file, whose fields are changed before the new code goes in.
class Patch {
public:
  Patch(std::span<const std::byte> file, const ShaderFile& shader, std::vector<u32> code)
      : file_(file), shader_(shader), code_(std::move(code)), bytes_(asText(file)),
        padding_(paddingBehind(shader.codeDwords, code_.size())),
        growth_(static_cast<u32>(4 * code_.size() + padding_ - shader.code().size_bytes())) {}

  std::string apply() && {
    const u64 start = shader_.format == FileFormat::FpPs4Dump        ? patchRecords()
                      : shader_.format == FileFormat::CodeWithFooter ? 0
                                                                     : patchHeaders();
    const std::optional<Footer> footer = findFooter(
        file_.subspan(start, std::min<u64>(4 * shader_.words.size(), file_.size() - start)));
    if (footer) {
      patchFooter(start, *footer);
    }
    bytes_.replace(start, shader_.code().size_bytes(),
                   std::string(asText(std::as_bytes(std::span(code_)))).append(padding_, '\0'));
    if (footer) {
      const u32 position = static_cast<u32>(footer->position) + growth_;
      const auto* covered = reinterpret_cast<const Bytef*>(&bytes_[start]);
      set<u32>(start + position + footerChecksumAt, crc32(0, covered, position + footerHashAt));
    }
    return std::move(bytes_);
  }

private:
  template <typename T>
  void set(u64 position, std::type_identity_t<T> value) {
    Cursor(std::as_bytes(std::span(bytes_)), position).take(sizeof value);
    std::memcpy(&bytes_[position], &value, sizeof value);
  }

  void setField(u64 position, BitField field, u32 value) {
    if (field.of(field.holding(value)) != value) {
      fail(ErrorCode::Limit, "the code is too large for the file's format");
    }
    set<u32>(position, (valueAt<u32>(file_, position) & ~field.mask()) | field.holding(value));
  }

  void grow(u64 position, BitField field = {0, 32}) {
    setField(position, field, field.of(valueAt<u32>(file_, position)) + growth_);
  }

  void patchRsrc1(u64 position) {
    set<u32>(position, withRegistersFor(valueAt<u32>(file_, position), shader_.code(), code_));
  }

  /// Returns where the code starts, as does the next.
  u64 patchHeaders() {
    u64 start = 0;
    if (shader_.format == FileFormat::Piglet) {
      start = containerInPiglet(file_, startOfPigletBinary(file_).value_or(0)).value_or(0);
      grow(start - 4);
    }
    if (shader_.format == FileFormat::Piglet || !hasContainerSignature(file_, start)) {
      grow(start + bodySizeAt);
      start += outerHeaderBytes;
    }
    // Some writers leave it zero.
    if (sizeThroughFooter.of(valueAt<u32>(file_, start + headerAt)) >= 4 * shader_.codeDwords) {
      grow(start + headerAt, sizeThroughFooter);
    }
    patchRsrc1(start + rsrc1At);
    return start + codeOffsetOf(file_.subspan(start));
  }

  u64 patchRecords() {
    const auto code = valueAt<Record>(file_, 0);
    setField(0, {16, 16}, (4 * code.laterDwords + growth_) / 4);
    // The compute stage has other registers between its address and RSRC1.
    const u32 rsrc1 = code.number + (shader_.statedStage == HardwareStage::Compute ? 6 : 2);
    for (u64 position = 0; position < file_.size();) {
      const auto record = valueAt<Record>(file_, position);
      if (record.number == rsrc1) {
        patchRsrc1(position + sizeof record);
      }
      position += sizeof record + record.contentBytes();
    }
    return sizeof code;
  }

  void patchFooter(u64 start, const Footer& footer) {
    setField(start + footer.position + footerKindAt, footerCodeBytes,
             static_cast<u32>(4 * code_.size()));
    const std::span<const u32> old = shader_.code();
    if (announcedFooter(file_, start) && old.size() >= 2 &&
        !announcedFooter(std::as_bytes(std::span(code_)), 0) &&
        !std::ranges::search(code_, old.first(2)).empty()) {
      fail(ErrorCode::BadInput,
           "its first instruction, s_mov_b32 vcc_hi ({:#x}), tells where the "
           "footer is; keep that first",
           old[0]);
    }
    if (announcedFooter(std::as_bytes(std::span(code_)), 0) &&
        footer.position - announcedFooter(file_, start).value_or(0) + start <= 4) {
      code_[1] = (static_cast<u32>(footer.position) + growth_) / 8 - 1;
    }
  }

  std::span<const std::byte> file_;
  const ShaderFile& shader_;
  std::vector<u32> code_;
  std::string bytes_;
  u64 padding_;
  u32 growth_; ///< In bytes. It wraps if the file shrinks.
};

} // namespace

u32 withRegistersFor(u32 rsrc1, std::span<const u32> oldCode, std::span<const u32> newCode) {
  const RegisterCounts before = registersNamedIn(oldCode);
  const RegisterCounts after = registersNamedIn(newCode);
  const auto raise = [&](BitField field, u32 count, u32 granule) {
    const u32 value = std::max(field.of(rsrc1), divideRoundingUp(count, granule) - 1);
    rsrc1 = (rsrc1 & ~field.mask()) | field.holding(value);
  };
  if (after.vgprs > before.vgprs) {
    raise(rsrc1::vgprs, std::min(after.vgprs, 256U), 4);
  }
  if (after.sgprs > before.sgprs) {
    constexpr u32 forVcc = 2;
    raise(rsrc1::sgprs, after.sgprs + forVcc, 8);
  }
  return rsrc1;
}

u64 paddingBehind(std::size_t oldDwords, std::size_t newDwords) {
  return (newDwords - oldDwords) % 2 * 4;
}

std::string withNewCode(std::span<const std::byte> file, std::vector<u32> code) {
  const ShaderFile shader = orThrow(parseShaderFile(file));
  if (std::ranges::equal(code, shader.code())) {
    return std::string(asText(file));
  }
  if (shader.format == FileFormat::BareCode) {
    return std::string(asText(std::as_bytes(std::span(code))));
  }
  return Patch(file, shader, std::move(code)).apply();
}

} // namespace gcnspv::gcn
