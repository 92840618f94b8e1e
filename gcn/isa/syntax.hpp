#pragma once

#include "gcn/isa/encodings.hpp"
#include "gcn/isa/instruction.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

/// LLVM's syntax for an instruction, for the disassembler and the assembler: a mnemonic with a
/// suffix, then operands, then modifiers. Neo's instructions are written as those of GFX10.
namespace gcnspv::gcn::syntax {

/// Such as `_e64`; empty for an opcode that has only one encoding.
std::string_view suffixOf(const OpcodeInfo& info, Encoding encoding);

/// What one operand of the text stands for.
struct Slot {
  enum Kind : u8 {
    Destination,
    MaskDestination,
    Source,
    ImageAddress, ///< The encoding has only its first register.
    ExportTarget, ///< No comma follows it.
    ExportSource,
    BranchTarget,
    Decimal, ///< This and the next four are `immediate`.
    Hexadecimal,
    HardwareRegister,
    WaitCounts,
    Message,
    LoadOffset, ///< A scalar register, or `offset`.
    Parameter,
    Attribute,
  };

  Kind kind;
  u32 dwords = 1; ///< Zero for a register that is written `off`.
  u32 index = 0;  ///< Of a source, or of an export's channel.
};

/// They depend on the opcode and the modifiers, but not on the operands themselves.
std::vector<Slot> slotsOf(const Instruction& in);

/// A word after the operands, which stands for some bits of the encoding.
struct Modifier {
  enum Form : u8 {
    Flag,        ///< glc
    Decimal,     ///< offset:12
    Hexadecimal, ///< dmask:0xf
    Named,       ///< dst_sel:WORD_1
    Bits,        ///< op_sel:[1,0]
    Format,      ///< format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT]
    Swizzle,     ///< offset:swizzle(SWAP,1)
    Scale,       ///< mul:2 or div:2
    LanePattern, ///< row_shl:1, row_mirror and so on
  };

  std::string_view name; ///< Empty for the last two forms, which have several.
  Form form;
  layout::Field low;
  layout::Field high{};
  u32 usual = 0; ///< Its value if it is left out.
  bool isAlwaysShown = false;
  u32 entries = 0; ///< Of Bits. The others are written only if they are unusual.
  std::span<const std::string_view> names;

  u32 width() const { return u32{low.width} + high.width; }
  u32 of(u64 bits) const { return low.of(bits) | high.of(bits) << low.width; }
  u64 holding(u32 value) const { return low.holding(value) | high.holding(value >> low.width); }
  /// Empty for a value that cannot be written.
  std::string text(u32 value) const;
};

u8 sourceCountOf(const OpcodeInfo& info);
std::vector<Modifier> modifiersOf(Opcode opcode, Encoding encoding);

/// Of a register, a state such as src_scc, or an inline constant.
std::string operandName(Operand operand, u32 dwords);

/// The literal that is nearest to `value`, if there is a finite one; a double's must be exact.
std::optional<u32> floatLiteral(double value, OperandType type);

struct FloatText {
  std::string text;
  u32 digits;
};
/// The shortest number of which `floatLiteral` makes this literal, if that is a normal float.
std::optional<FloatText> floatText(u32 literal, OperandType type);

/// The fewest address registers that LLVM accepts for an image opcode.
u32 leastImageAddressDwords(const OpcodeInfo& info);

std::string exportTargetName(u32 target);
std::string attributeName(u32 attribute, u32 channel);
inline constexpr std::array<std::string_view, 3> parameterNames = {"p10", "p20", "p0"};

inline constexpr std::array<std::string_view, 8> hardwareRegisterNames = {"",
                                                                          "HW_REG_MODE",
                                                                          "HW_REG_STATUS",
                                                                          "HW_REG_TRAPSTS",
                                                                          "HW_REG_HW_ID",
                                                                          "HW_REG_GPR_ALLOC",
                                                                          "HW_REG_LDS_ALLOC",
                                                                          "HW_REG_IB_STS"};

inline constexpr std::array<std::string_view, 4> messageNames = {"", "MSG_INTERRUPT", "MSG_GS",
                                                                 "MSG_GS_DONE"};
inline constexpr BitField messageOperation{4, 2};
inline constexpr std::array<std::string_view, 4> messageOperationNames = {
    "GS_OP_NOP", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"};

inline constexpr std::array<std::string_view, 3> counterNames = {"vmcnt", "expcnt", "lgkmcnt"};
inline constexpr std::array<BitField, 3> counterFields = {{{0, 4}, {4, 3}, {8, 4}}};
inline constexpr u32 counterBits =
    counterFields[0].mask() | counterFields[1].mask() | counterFields[2].mask();

inline constexpr std::string_view dataFormatPrefix = "BUF_DATA_FORMAT_";
inline constexpr std::array<std::string_view, 16> dataFormatNames = {
    "INVALID",     "8",        "16",          "8_8",        "32",      "16_16",
    "10_11_11",    "11_11_10", "10_10_10_2",  "2_10_10_10", "8_8_8_8", "32_32",
    "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};
inline constexpr std::string_view numberFormatPrefix = "BUF_NUM_FORMAT_";
inline constexpr std::array<std::string_view, 8> numberFormatNames = {
    "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SNORM_OGL", "FLOAT"};

/// ds_swizzle_b32's offset picks lanes within a quad, or reads lane `(own & keeps | sets) ^ flips`.
namespace swizzle {
enum Mode : u8 { QuadPermute, Swap, Reverse, Broadcast, Bitmask };
inline constexpr std::array<std::string_view, 5> modeNames = {"QUAD_PERM", "SWAP", "REVERSE",
                                                              "BROADCAST", "BITMASK_PERM"};
inline constexpr u32 inQuads = 0x8000;
inline constexpr BitField keeps{0, 5};
inline constexpr BitField sets{5, 5};
inline constexpr BitField flips{10, 5};

/// Bitmask has a letter for each bit of the lane's number. This is what each gives for bit 0.
inline constexpr std::string_view letters = "01pi";
inline constexpr std::array<u32, 4> bitsOfLetter = {0, sets.holding(1), keeps.holding(1),
                                                    keeps.holding(1) | flips.holding(1)};
} // namespace swizzle

} // namespace gcnspv::gcn::syntax
