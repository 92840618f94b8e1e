#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

using Buffer = gcn::BufferDescriptor;
using gcn::DataFormat;
using gcn::NumberFormat;

constexpr u32 threads = 64;
constexpr u32 stride = 16;

struct Format {
  u32 data;
  u32 number;
  u32 channels = 07654;
};

/// Floats come in 10, 11, 16 and 32 bits.
std::vector<Format> allFormats() {
  constexpr std::array swizzles = {07654U, 04567U, 01054U, 07456U, 05146U, 05445U, 07654U};
  std::vector<Format> formats;
  for (u32 data = 0; data < 15; ++data) {
    for (u32 number = 0; number < 8; ++number) {
      if (number != 7 || (data != 1 && data != 3 && (data < 8 || data > 10))) {
        formats.push_back({data, number, swizzles[formats.size() % swizzles.size()]});
      }
    }
  }
  return formats;
}

/// Every `step`th one, so that one shader stays within the device's bindings.
std::vector<Format> someFormats(u32 first, u32 step) {
  const std::vector<Format> all = allFormats();
  std::vector<Format> some;
  for (u32 i = first; i < all.size(); i += step) {
    some.push_back(all[i]);
  }
  return some;
}

Buffer typedBuffer(u64 address, const Format& format, u32 recordBytes = stride) {
  // The last threads are out of range.
  Buffer buffer = bufferDescriptor(address, u64{recordBytes} * (threads - 2), recordBytes);
  buffer.set(Buffer::dataFormat, format.data);
  buffer.set(Buffer::numberFormat, format.number);
  buffer.set(Buffer::channelSources, format.channels);
  return buffer;
}

/// No half or small float in them is a NaN, whose payload is open.
Bytes elements() {
  std::vector<u32> words = randomWords(4 * threads, 1);
  for (u32& word : words) {
    word &= ~0x40104240U;
  }
  std::fill_n(words.begin(), 4, 0x80008080);
  std::fill_n(words.begin() + 4, 4, 0);
  return bytesOf(words);
}

/// Registers to store: exact multiples of 1/64 around the unit range, integers, and extremes.
Bytes registerValues() {
  std::vector<u32> words = randomWords(4 * threads, 2);
  for (u32 i = 0; i < words.size(); ++i) {
    const int small = static_cast<int>(words[i] % 161) - 80;
    const auto real = static_cast<float>(small);
    const std::array<float, 4> reals = {real / 64, real * 1000.5F, real * 0x1p-26F, real * 1e8F};
    words[i] = i % 5 == 4 ? small * static_cast<int>(i) : std::bit_cast<u32>(reals[i % 5]);
  }
  return bytesOf(words);
}

constexpr std::string_view loadOne = R"(
    buffer_load_format_xyzw v[4:7], v0, s[12:15], 0 idxen
    buffer_store_dwordx4 v[4:7], v1, s[0:3], s16 offen
)";
constexpr std::string_view storeOne = R"(
    buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen
    buffer_store_format_xyzw v[4:7], v0, s[12:15], 0 idxen
)";

/// Applies `access` to each format: in turn with traced descriptors, or a workgroup each without.
CaseBuilder overFormats(std::string_view access, const std::vector<Format>& formats, bool traced,
                        u32 recordBytes = stride, bool swizzlesShorts = false) {
  const auto count = static_cast<u32>(formats.size());
  std::string code = "v_lshlrev_b32 v1, 4, v0\n";
  for (u32 i = 0; i < (traced ? count : 1); ++i) {
    code += fmt::format(R"(
        s_lshl_b32 s16, {}, 4
        s_load_dwordx4 s[12:15], s[4:5], s16
        s_mul_i32 s16, s16, 64
        {})",
                        traced ? std::to_string(i) : "s6", access);
  }
  CaseBuilder built = CaseBuilder::compute(code + "s_endpgm");
  built.dispatch[0] = traced ? 1 : count;
  built.addBuffer(access == loadOne ? Bytes(count * threads * 16, 0xcd) : registerValues());
  std::vector<Buffer> table;
  for (const Format& format : formats) {
    table.push_back(typedBuffer(built.place(elements()), format, recordBytes));
    table.back().set(Buffer::swizzleEnable, swizzlesShorts ? 1 : 0);
  }
  addTable(built, table);
  return built;
}

TEST(BufferFormats, LoadWhenKnownOnlyAtRunTime) {
  EXPECT_EQ(differenceFromInterpreter(overFormats(loadOne, allFormats(), false)), "");
}

TEST(BufferFormats, StoreWhenKnownOnlyAtRunTime) {
  EXPECT_EQ(differenceFromInterpreter(overFormats(storeOne, allFormats(), false)), "");
}

TEST(BufferFormats, LoadAndStoreWhenSpecialised) {
  const std::vector<Format> formats = someFormats(0, 5);
  EXPECT_EQ(differenceFromInterpreter(overFormats(loadOne, formats, true)), "");
  EXPECT_EQ(differenceFromInterpreter(overFormats(storeOne, formats, true)), "");
}

TEST(BufferFormats, ElementsNeedOnlyTheAlignmentOfTheirComponents) {
  const std::vector<Format> formats = {{5, 1}, {10, 0}, {12, 7}, {3, 5}};
  for (const bool narrowStorage : {true, false}) {
    TranslationOptions options = deviceOptions();
    options.device.narrowStorage &= narrowStorage;
    EXPECT_EQ(differenceFromInterpreter(overFormats(storeOne, formats, true, 10), options), "");
  }
  EXPECT_EQ(differenceFromInterpreter(overFormats(loadOne, formats, true, 6)), "");
}

TEST(BufferFormats, SwizzlingPartsTheComponentsOfAWord) {
  for (const bool traced : {true, false}) {
    for (const std::string_view access : {loadOne, storeOne}) {
      const std::vector<Format> formats = {{5, 4}, {10, 4}, {12, 5}};
      EXPECT_EQ(differenceFromInterpreter(overFormats(access, formats, traced, 8, true)), "");
    }
  }
}

TEST(BufferFormats, EveryUnormShortIsRoundedRight) {
  constexpr u32 count = 65536;
  CaseBuilder built = CaseBuilder::compute(R"(
      s_lshl_b32 s8, s8, 8
      v_add_i32 v0, vcc, s8, v0
      tbuffer_load_format_x v1, v0, s[0:3], 0 format:[BUF_DATA_FORMAT_16,BUF_NUM_FORMAT_UNORM] idxen
      v_lshlrev_b32 v0, 2, v0
      buffer_store_dword v1, v0, s[4:7], 0 offen
      s_endpgm)",
                                           256);
  built.dispatch[0] = count / 256;
  built.addBuffer(bytesOf(perThread(count, std::identity())), 4);
  addOutput(built, perThread(count, [](u32 i) {
              return std::bit_cast<u32>(static_cast<float>(i) / 65535);
            }));
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(BufferFormats, NormalizedStoresRoundOnceNearEveryTie) {
  for (const auto& [format, steps] :
       {std::pair("8,BUF_NUM_FORMAT_UNORM", 255), std::pair("8,BUF_NUM_FORMAT_SNORM", 127),
        std::pair("16,BUF_NUM_FORMAT_UNORM", 65535), std::pair("16,BUF_NUM_FORMAT_SNORM", 32767)}) {
    CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
        s_lshl_b32 s8, s8, 8
        v_add_i32 v0, vcc, s8, v0
        buffer_load_dword v1, v0, s[0:3], 0 idxen
        tbuffer_store_format_x v1, v0, s[4:7], 0 format:[BUF_DATA_FORMAT_{}] idxen
        s_endpgm)",
                                                         format),
                                             256);
    std::vector<u32> values = {0x7fc00000, 0xff800001, 0x7f800000, 0xff800000, 0x80000000, 1};
    for (int step = -steps - 1; step <= steps; ++step) {
      const auto tie = std::bit_cast<u32>(static_cast<float>((step + 0.5) / steps));
      values.insert(values.end(), {tie - 1, tie, tie + 1});
    }
    built.dispatch[0] = static_cast<u32>(values.size() / 256 + 1);
    built.addBuffer(bytesOf(values), 4);
    built.addBuffer(Bytes(4 * values.size(), 0xcd), 4);
    EXPECT_EQ(differenceFromInterpreter(built), "") << format;
  }
}

TEST(BufferFormats, ATwoBitAlphaIsLoadedWithoutItsSign) {
  using enum NumberFormat;
  const auto bits = [](float number) { return std::bit_cast<u32>(number); };
  const std::vector<u32> thirds = {0, bits(1 / 3.0F), bits(2 / 3.0F), bits(1)};
  for (const auto& [number, expected] : {std::pair(Snorm, thirds),
                                         {SnormNoZero, thirds},
                                         {Sscaled, {0, bits(1), bits(2), bits(3)}},
                                         {Sint, {0, 1, 2, 3}}}) {
    CaseBuilder built = CaseBuilder::compute(R"(
        v_lshlrev_b32 v0, 2, v0
        buffer_load_format_xyzw v[4:7], v0, s[0:3], 0 offen
        buffer_store_dword v7, v0, s[4:7], 0 offen
        s_endpgm)",
                                             4);
    const u64 address = built.place(bytesOf(perThread(4, [](u32 lane) { return lane << 30; })));
    built.addUserData(with(bufferDescriptor(address, 16),
                           {{gcn::BufferDescriptor::dataFormat, indexOf(DataFormat::F2_10_10_10)},
                            {gcn::BufferDescriptor::numberFormat, indexOf(number)}})
                          .words);
    addOutput(built, expected);
    EXPECT_EQ(failureOnDevice(built), "") << indexOf(number);
  }
}

TEST(BufferFormats, FormatsThatVulkanLacks) {
  const auto expectLoads = [](DataFormat data, NumberFormat number, u32 element,
                              std::array<float, 4> expected) {
    CaseBuilder built = CaseBuilder::compute(R"(
        buffer_load_format_xyzw v[0:3], off, s[0:3], 0
        buffer_store_dwordx4 v[0:3], off, s[4:7], 0
        s_endpgm)",
                                             1);
    const u64 address = built.place(bytesOf(std::array{element}));
    built.addUserData(typedBuffer(address, {indexOf(data), indexOf(number), 01654}).words);
    built.expect.push_back({built.addBuffer(Bytes(16)), bytesOf(expected)});
    EXPECT_EQ(failureOnDevice(built), "");
  };
  expectLoads(DataFormat::F8_8_8_8, NumberFormat::SnormNoZero, 0x007f80, {-1, 1, 1 / 255.0F, 1});
  expectLoads(DataFormat::F32, NumberFormat::Unorm, 0x40000000, {0.25F, 0, 0, 1});
  expectLoads(DataFormat::F10_11_11, NumberFormat::Snorm, 0x400 | 0x3ff << 11 | 1 << 22,
              {-1, 1, 1 / 511.0F, 1});
  expectLoads(DataFormat::F16_16, NumberFormat::Sscaled, 0xfffe0007, {7, -2, 0, 1});
}

} // namespace
} // namespace gcnspv::test
