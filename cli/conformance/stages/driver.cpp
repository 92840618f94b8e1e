#include "cli/conformance/stages/pipeline.hpp"
#include "emulator-hooks/cases/register_names.hpp"
#include "ir/error.hpp"

#include <fmt/format.h>

#include <charconv>

// Register fields and ring descriptors are spelt out here, so as to share no reading of them with
// the translator. They follow RADV, and LLPC where the rings lie in LDS.

namespace gcnspv::conformance::stages {
namespace {

using gcn::BufferDescriptor;
using gcn::Stage;

struct Program {
  std::string_view pipeline;
  std::string_view role;
  std::string_view hex;

  bool isFrom(std::string_view source) const { return pipeline.starts_with(source); }

  std::vector<u32> words() const {
    std::vector<u32> words(hex.size() / 8);
    for (std::size_t i = 0; i < words.size(); ++i) {
      std::from_chars(hex.data() + 8 * i, hex.data() + 8 * (i + 1), words[i], 16);
    }
    return words;
  }
};

constexpr Program programs[] = {
#include "cli/conformance/stages/machine_code.inc"
};

/// The entries of the table of descriptors, of four words each. RADV fixes the first seven, and the
/// distances within its descriptor set, which is the last three.
enum Entry : u8 {
  EsRingWrite = 1,
  EsRingRead,
  GsRingRead,
  GsRingWrite,
  FactorRing,
  OffChipRing,
  TessellationConstants,
  Positions,
  Colors,
  StreamOutBuffers,
  Constants = 16,
  Texture = 18,
  Sampler = 22,
  EntryCount,
};

// RADV's pointers have 32 bits.
constexpr u32 tableAddress = 0x10'0000;
constexpr u32 firstCodeAddress = 0x20'0000;
constexpr u64 firstRingAddress = 0x5'0000'0000;
constexpr u32 ringBytes = 0x1'0000;
constexpr u32 ldsGranule = 512;

constexpr u32 addressOf(Entry entry) {
  return tableAddress + 16 * entry;
}

BufferDescriptor floatBuffer(u64 address, u32 stride, u32 records) {
  BufferDescriptor buffer = plainBuffer(address, stride, records);
  buffer.set(BufferDescriptor::numberFormat, indexOf(gcn::NumberFormat::Float));
  buffer.set(BufferDescriptor::dataFormat,
             indexOf(stride == 16 ? gcn::DataFormat::F32_32_32_32 : gcn::DataFormat::F32));
  return buffer;
}

/// Each word of `8 << indexStride` threads lies side by side.
BufferDescriptor swizzled(BufferDescriptor ring, u32 indexStride) {
  ring.set(BufferDescriptor::swizzleEnable, 1);
  ring.set(BufferDescriptor::addThreadId, 1);
  ring.set(BufferDescriptor::elementSize, 1);
  ring.set(BufferDescriptor::indexStride, indexStride);
  return ring;
}

class Driver {
public:
  Driver(Case& guest, const Pipeline& pipeline) : guest_(guest), pipeline_(pipeline) {}

  void run(u32 vertices) {
    put(Positions, floatBuffer(positionsAddress, 16, vertices).words);
    put(Colors, floatBuffer(colorsAddress, 16, vertices).words);
    put(Constants, floatBuffer(constantsAddress, 0, constantBytes).words);
    put(Texture, sharedTexture().words);
    put(Sampler, sharedSampler().words);
    set({{"VGT_INSTANCE_STEP_RATE_0", 1}, {"SPI_SHADER_POS_FORMAT", 4}});
    enableStages();
    if (pipeline_.tessellation) {
      setUpTessellation(*pipeline_.tessellation);
    }
    if (pipeline_.geometry) {
      setUpGeometry(*pipeline_.geometry);
    } else if (!pipeline_.tessellation) {
      loadFirst("vs", "VS", streamOutBits());
    }
    if (pipeline_.streamOut != StreamOut::None) {
      setUpStreamOut();
    }
    setUpPixels();
    set(pipeline_.registers);
    guest_.memory.map(tableAddress, bytesOf(table_));
  }

private:
  void set(const RegisterValues& values) {
    for (const auto& [name, value] : values) {
      setRegister(guest_.registers, name, value);
    }
  }

  void put(u32 entry, std::span<const u32> words) {
    std::ranges::copy(words, table_.begin() + std::ptrdiff_t{4} * entry);
  }

  u64 allocate(const Bytes& bytes) {
    guest_.memory.map(nextRing_, bytes);
    return std::exchange(nextRing_, nextRing_ + 2 * u64{ringBytes});
  }

  BufferDescriptor allocateRing() { return floatBuffer(allocate(Bytes(ringBytes)), 0, ringBytes); }

  const Program& find(std::string_view role) const {
    std::vector<std::string_view> names = pipeline_.code;
    names.emplace_back("game/mesh");
    for (const std::string_view name : names) {
      for (const Program& program : programs) {
        if (program.pipeline == name && program.role == role) {
          return program;
        }
      }
    }
    fail(ErrorCode::BadInput, "the scene {} has no {} program", pipeline_.name, role);
  }

  u32 upload(const Program& program) {
    guest_.memory.map(nextCode_, bytesOf(program.words()));
    return std::exchange(nextCode_, nextCode_ + 0x1'0000);
  }

  /// `vgprs` is VGPR_COMP_CNT.
  void start(const Program& program, std::string_view stage, std::span<const u32> userData,
             u32 vgprs, u32 rsrc2) {
    constexpr u32 allocation = 23 | 11 << 6; // 96 VGPRs and SGPRs
    const auto name = [&](std::string_view part) {
      return fmt::format("SPI_SHADER_PGM_{}_{}", part, stage);
    };
    set({{name("LO"), upload(program) >> 8},
         {name("RSRC1"), allocation | usualMode | vgprs << 24},
         {name("RSRC2"), static_cast<u32>(userData.size()) << 1 | rsrc2}});
    for (u32 i = 0; i < userData.size(); ++i) {
      set({{fmt::format("SPI_SHADER_USER_DATA_{}_{}", stage, i), userData[i]}});
    }
  }

  /// The program that reads the vertices.
  void loadFirst(std::string_view role, std::string_view stage, u32 rsrc2) {
    const Program& program = find(role);
    std::vector<u32> userData{tableAddress, 0};
    // Games take the instance from v3, and Mesa from the VGPR of the first step rate.
    u32 vgprs = stage == "LS" ? 2 : 1;
    if (program.isFrom("game")) {
      userData.insert(userData.end(), {upload(find("fetch")), 0, addressOf(Positions), 0});
      vgprs = 3;
    } else if (program.isFrom("aco")) {
      // Then the first vertex and instance.
      userData.insert(userData.end(), {addressOf(Positions), 0, 0});
      if (stage == "VS") {
        userData.push_back(addressOf(StreamOutBuffers));
      }
    }
    start(program, stage, userData, vgprs, rsrc2);
  }

  void load(std::string_view role, std::string_view stage, u32 vgprs, u32 rsrc2,
            std::optional<Stage> reader = {}) {
    const Program& program = find(role);
    std::vector<u32> userData{tableAddress, 0};
    if (program.isFrom("aco")) {
      if (reader && (reader == pipeline_.readsConstants || reader == pipeline_.readsTexture)) {
        userData.push_back(addressOf(Constants));
      }
      if (pipeline_.streamOut != StreamOut::None) {
        userData.push_back(addressOf(StreamOutBuffers));
      }
    }
    start(program, stage, userData, vgprs, rsrc2);
  }

  void enableStages() {
    const bool tessellates = pipeline_.tessellation.has_value();
    const u32 lsAndHs = tessellates ? 1 | 1 << 2 | u32{pipeline_.offChipPatches} << 8 : 0;
    const u32 esAndGs = (tessellates ? 1 : 2) << 3 | 1 << 5 | 2 << 6;
    set({{"VGT_SHADER_STAGES_EN",
          lsAndHs | (pipeline_.geometry ? esAndGs : u32{tessellates} << 6)}});
  }

  /// OC_LDS_EN.
  u32 offChipBit() const { return u32{pipeline_.offChipPatches} << 7; }

  void setUpTessellation(const Tessellation& tessellation) {
    const auto& [hull, tessellator, patches, stride] = tessellation;
    const bool passesThrough = hull.outputs == 1;
    const u32 inputBytes = patches * hull.inputs * stride;
    const u32 outputBase = passesThrough ? 0 : inputBytes;
    const u32 outputPatch = (passesThrough ? hull.inputs : hull.outputs) * stride;
    const u32 constantBase = outputBase + patches * outputPatch;
    constexpr u32 constantSize = 48;
    const std::array<u32, 9> constants{stride,       stride,       patches,    outputBase,
                                       constantSize, constantBase, outputPatch};
    put(TessellationConstants,
        floatBuffer(allocate(bytesOf(constants)), 0, sizeof constants).words);
    const BufferDescriptor factors = allocateRing();
    put(FactorRing, factors.words);
    if (pipeline_.offChipPatches) {
      put(OffChipRing, allocateRing().words);
    }
    set({{"VGT_LS_HS_CONFIG", patches | hull.inputs << 8 | hull.outputs << 14},
         {"VGT_TF_PARAM", indexOf(tessellator.domain) | indexOf(tessellator.partitioning) << 2 |
                              indexOf(tessellator.output) << 5},
         {"VGT_HOS_MAX_TESS_LEVEL", std::bit_cast<u32>(64.0F)},
         {"VGT_TF_MEMORY_BASE", static_cast<u32>(factors.base() >> 8)},
         {"VGT_TF_RING_SIZE", ringBytes / 4}});
    const u32 ldsBytes = constantBase + patches * constantSize;
    loadFirst("ls", "LS", (ldsBytes + ldsGranule - 1) / ldsGranule << 7);
    load("hs", "HS", 0, offChipBit(), Stage::Hull);
    if (pipeline_.geometry) {
      load("ds_as_es", "ES", 3, offChipBit(), Stage::Domain);
    } else {
      load("ds", "VS", 3, offChipBit(), Stage::Domain);
    }
  }

  void setUpGeometry(const Geometry& geometry) {
    const bool onChip = pipeline_.onChipGeometry;
    const u32 firstStream = geometry.words * geometry.vertices;
    const u32 bothStreams = firstStream + geometry.secondStreamWords * geometry.vertices;
    // LLPC makes them odd in LDS.
    const u32 esItem = 8 | u32{onChip};
    const u32 gsItem = bothStreams | u32{onChip};
    constexpr u32 scenarioG = 3 | 3 << 4; // With at most 128 vertices.
    set({{"VGT_GS_MODE", scenarioG | (onChip ? 3 << 21 : 3 << 19)},
         {"VGT_GS_OUT_PRIM_TYPE", indexOf(geometry.strips)},
         {"VGT_GS_MAX_VERT_OUT", geometry.vertices},
         {"VGT_GS_INSTANCE_CNT", 1 | geometry.invocations << 2},
         {"VGT_GS_VERT_ITEMSIZE", geometry.words},
         {"VGT_GS_VERT_ITEMSIZE_1", geometry.secondStreamWords},
         {"VGT_ESGS_RING_ITEMSIZE", esItem},
         {"VGT_GSVS_RING_ITEMSIZE", gsItem},
         {"VGT_GSVS_RING_OFFSET_1", firstStream},
         {"VGT_GSVS_RING_OFFSET_2", bothStreams},
         {"VGT_GSVS_RING_OFFSET_3", bothStreams}});
    u32 ldsBytes = 0;
    if (onChip) {
      constexpr u32 esVertices = 192;
      const u32 primitives = 64 / geometry.invocations;
      set({{"VGT_GS_ONCHIP_CNTL", (3 * primitives - 2) | primitives << 11}});
      ldsBytes = 4 * (esVertices * esItem + 64 * gsItem);
    } else {
      allocateGeometryRings(gsItem);
    }
    if (!pipeline_.tessellation) {
      loadFirst("es", "ES", (ldsBytes + ldsGranule - 1) / ldsGranule << 20);
    }
    load("gs", "GS", 0, 0, Stage::Geometry);
    load("copy", "VS", 0, streamOutBits());
  }

  void allocateGeometryRings(u32 gsItem) {
    const BufferDescriptor inputs = allocateRing();
    put(EsRingWrite, swizzled(inputs, 3).words);
    put(EsRingRead, inputs.words);
    BufferDescriptor outputs = allocateRing();
    put(GsRingRead, outputs.words);
    // Mesa's shaders fill these two in themselves.
    const bool isReady = find("gs").isFrom("game");
    outputs.set(BufferDescriptor::stride, isReady ? 4 * gsItem : 0);
    outputs.set(BufferDescriptor::records, isReady ? 64 : 0);
    put(GsRingWrite, swizzled(outputs, 1).words);
  }

  u32 streamCount() const {
    const bool hasSecond = pipeline_.geometry && pipeline_.geometry->secondStreamWords != 0;
    return pipeline_.streamOut == StreamOut::None ? 0 : hasSecond ? 2 : 1;
  }

  /// SO_EN and SO_BASEn_EN. The second stream goes to the third buffer.
  u32 streamOutBits() const { return std::array{0U, 0x11U, 0x15U}[streamCount()] << 8; }

  void setUpStreamOut() {
    set({{"VGT_STRMOUT_CONFIG", (1U << streamCount()) - 1},
         {"VGT_STRMOUT_BUFFER_CONFIG", streamCount() == 2 ? 0x41 : 0x1}});
    for (u32 stream = 0; stream < streamCount(); ++stream) {
      const u32 buffer = 2 * stream;
      // The VGT's registers limit it, and not the V#.
      put(StreamOutBuffers + buffer, floatBuffer(streamAddresses[stream], 0, ~0U).words);
      set({{fmt::format("VGT_STRMOUT_BUFFER_SIZE_{}", buffer), streamCapacity(pipeline_)},
           {fmt::format("VGT_STRMOUT_VTX_STRIDE_{}", buffer), streamStrides[stream]},
           {fmt::format("VGT_STRMOUT_BUFFER_OFFSET_{}", buffer), streamStart}});
    }
  }

  void setUpPixels() {
    start(find("ps"), "PS", {}, 0, 0);
    set({{"SPI_PS_IN_CONTROL", 1},
         {"SPI_BARYC_CNTL", 1 << 24},
         {"PA_SU_POINT_SIZE", 24 | 24 << 16},
         {"PA_SU_POINT_MINMAX", 0xffffU << 16}});
  }

  Case& guest_;
  const Pipeline& pipeline_;
  std::array<u32, std::size_t{4} * EntryCount> table_{};
  u32 nextCode_ = firstCodeAddress;
  u64 nextRing_ = firstRingAddress;
};

} // namespace

void setUpGuest(Case& guest, const Pipeline& pipeline, u32 vertices) {
  Driver(guest, pipeline).run(vertices);
}

} // namespace gcnspv::conformance::stages
