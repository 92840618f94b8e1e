// The operations that the IR adds to SPIR-V's. All but Text are lowered before a module is written.
// A `mask` is a u64 with a bit for each of the wave's lanes. A `guard` is a per-lane bool: the
// operation has no effect where it is false. Each PerLane Effect has one as its first operand.
// Operands in [brackets] are literals.
// clang-format off

// The guest's float operations. The last operand of each is a word of MODE, which says how it rounds
// and what it does with denormals: see gcn/isa/float_mode.hpp. A float is an f32, an f64, or an f16 in a
// u32 that has no other bits. Beside them, FNegate and GlslFAbs change the sign bit and no other.
#define GCNSPV_FLOAT_OP(name) GCNSPV_OP(name, 0, Guest | Result | Pure | FloatMode)
GCNSPV_FLOAT_OP(GuestAdd)
GCNSPV_FLOAT_OP(GuestSub)
GCNSPV_FLOAT_OP(GuestMul)
GCNSPV_FLOAT_OP(GuestFma)
GCNSPV_FLOAT_OP(GuestLdexp)      // x, signed power of two
GCNSPV_FLOAT_OP(GuestMin)        // a number wins over a NaN, -0 is below +0, and denormals pass
GCNSPV_FLOAT_OP(GuestMax)
GCNSPV_FLOAT_OP(GuestCompare)    // a, b, [the FloatOutcomes for which it holds] -> bool
GCNSPV_FLOAT_OP(GuestRound)      // to a whole number
GCNSPV_FLOAT_OP(GuestFract)
GCNSPV_FLOAT_OP(GuestFlush)      // x, [gcn::FloatSide] -> x, flushed as a source or a result is
GCNSPV_FLOAT_OP(GuestOmod)       // x, factor -> their product, or +0 if x is a zero or a denormal
GCNSPV_FLOAT_OP(GuestClamp)      // to the range from 0 to 1
GCNSPV_FLOAT_OP(GuestConvert)    // to another float type; from an f16, it ignores the upper bits
GCNSPV_FLOAT_OP(GuestToInt)      // x, [is signed] -> truncated and saturated; 0 for a NaN
GCNSPV_FLOAT_OP(GuestFromInt)    // word, [is signed]
GCNSPV_FLOAT_OP(GuestRcp)        // the hardware approximates this and the next seven
GCNSPV_FLOAT_OP(GuestRcpPrecise) // within 1 ulp in every stage
GCNSPV_FLOAT_OP(GuestSqrt)
GCNSPV_FLOAT_OP(GuestRsq)
GCNSPV_FLOAT_OP(GuestLog2)
GCNSPV_FLOAT_OP(GuestExp2)
GCNSPV_FLOAT_OP(GuestSin)        // of an angle in turns
GCNSPV_FLOAT_OP(GuestCos)
GCNSPV_FLOAT_OP(GuestTrigPreop)  // angle, segment
GCNSPV_FLOAT_OP(GuestDivScale)   // x, denominator, numerator
GCNSPV_FLOAT_OP(GuestDivFlag)    // denominator, numerator -> whether that scales their quotient
GCNSPV_FLOAT_OP(GuestDivFmas)    // a, b, quotient, flag
GCNSPV_FLOAT_OP(GuestDivFixup)   // quotient, denominator, numerator
GCNSPV_FLOAT_OP(GuestDiv)        // numerator, denominator -> what the compilers' sequence gives
#undef GCNSPV_FLOAT_OP

// [words...]: a string, which the writer splices into the instruction that names it.
GCNSPV_OP(Text,              0, Guest)

// low, high -> a 64-bit value; and back
GCNSPV_OP(Pack64,            0, Guest | Result | Pure)
GCNSPV_OP(Low32,             0, Guest | Result | Pure)
GCNSPV_OP(High32,            0, Guest | Result | Pure)

// -> the mask of the lanes that hold a thread
GCNSPV_OP(LaunchMask,        0, Guest | Result | Pure)
// bool -> the mask of the lanes where it holds, whatever EXEC is
GCNSPV_OP(Ballot,            0, Guest | Result | Pure)
// mask -> the mask of the quads that have a lane in it
GCNSPV_OP(WholeQuads,        0, Guest | Result | Pure)
// mask -> each lane's own bit
GCNSPV_OP(LaneBit,           0, Guest | Result | Pure | PerLane)
// mask -> whether it has a bit set
GCNSPV_OP(AnyBit,            0, Guest | Result | Pure)
// -> 0 to 63
GCNSPV_OP(LaneId,            0, Guest | Result | Pure | PerLane)
// value, scalar lane -> scalar
GCNSPV_OP(ReadLane,          0, Guest | Result | Pure)
// value, mask -> scalar from the mask's lowest lane, or from lane 0
GCNSPV_OP(ReadFirstLane,     0, Guest | Result | Pure)
// value, scalar, scalar lane -> the value with that lane replaced
GCNSPV_OP(WriteLane,         0, Guest | Result | Pure | PerLane)
// value, [ds_swizzle_b32 pattern, or gcn::lane_rotation] -> the value of the lane that it picks
GCNSPV_OP(Swizzle,           0, Guest | Result | Pure | PerLane)
// value -> the same. Marks what wave lowering took from another lane, for analyses of addresses.
GCNSPV_OP(OfOtherLane,       0, Guest | Result | Pure)

// [index] -> a user SGPR
GCNSPV_OP(UserData,          0, Guest | Result | Pure)
// -> the address of the shader's first instruction
GCNSPV_OP(CodeAddress,       0, Guest | Result | Pure)
// address: where an indirect jump goes, kept until that has been checked
GCNSPV_OP(JumpTarget,        0, Guest | Effect)
// Only in resource plans: a T#'s word 1 -> gcn::TexelKind
GCNSPV_OP(TexelKind,         0, Guest | Result | Pure)
// Only in resource plans: words of a descriptor -> one bit
GCNSPV_OP(ValidBuffer,       0, Guest | Result | Pure)
GCNSPV_OP(ValidTexture,      0, Guest | Result | Pure)
// [index] -> a word of gcn::Registers
GCNSPV_OP(RegisterWord,      0, Guest | Result | Pure)
// -> a number that is higher at each lookup
GCNSPV_OP(LookupSerial,      0, Guest | Result | Pure)
// [node] -> a value that the resource plan computes at each draw
GCNSPV_OP(PlanValue,         0, Guest | Result | Pure)
// [gcn::SystemValue], [component] -> what the hardware put in an SGPR; in a VGPR
GCNSPV_OP(WaveInput,         0, Guest | Result | Pure)
GCNSPV_OP(LaneInput,         0, Guest | Result | Pure | PerLane)
// [location], [component]
GCNSPV_OP(VertexAttribute,   0, Guest | Result | Pure | PerLane)

// words... -> a V#, T# or S#
GCNSPV_OP(Descriptor,        0, Guest | Result | Pure)
// address, [byte offset] -> a word
GCNSPV_OP(ScalarLoad,        0, Guest | Result)
// descriptor, byte offset -> a word
GCNSPV_OP(ScalarBufferLoad,  0, Guest | Result)
// The operands of these are in gcn/memory_operations.hpp and gcn/guest_operations.hpp.
GCNSPV_OP(BufferLoad,        0, Guest | Result | PerLane)
GCNSPV_OP(BufferStore,       0, Guest | Effect | PerLane)
GCNSPV_OP(BufferAtomic,      0, Guest | Result | Effect | PerLane)
GCNSPV_OP(SharedLoad,        0, Guest | Result | PerLane)
GCNSPV_OP(SharedStore,       0, Guest | Effect | PerLane)
GCNSPV_OP(SharedAtomic,      0, Guest | Result | Effect | PerLane)
// The operands of these three are in gcn/texture_operation.hpp.
GCNSPV_OP(TextureSample,     0, Guest | Result | PerLane | Convergent) // with implicit derivatives
GCNSPV_OP(TextureRead,       0, Guest | Result | PerLane)
GCNSPV_OP(TextureWrite,      0, Guest | Result | Effect | PerLane)
GCNSPV_OP(WorkgroupBarrier,  0, Guest | Effect | Convergent)
GCNSPV_OP(WaveBarrier,       0, Guest | Effect | Convergent) // in the folded model
GCNSPV_OP(InvalidateCache,   0, Guest | Effect)

// I, [attribute], [channel] -> P0 + I * P10
GCNSPV_OP(InterpolateAlongI, 0, Guest | Result | Pure | PerLane)
// I, J, [attribute], [channel] -> P0 + I * P10 + J * P20
GCNSPV_OP(Interpolate,       0, Guest | Result | Pure | PerLane)
// [attribute], [channel], [gcn::BarycentricPair] -> the same, with I and J as the wave got them
GCNSPV_OP(Interpolated,      0, Guest | Result | Pure | PerLane)
// [attribute], [channel], [0: P10, 1: P20, 2: P0]
GCNSPV_OP(AttributeTerm,     0, Guest | Result | Pure | PerLane)
// f32, f32 -> both as f16, rounded toward zero
GCNSPV_OP(PackHalfTruncated, 0, Guest | Result | Pure)
// guard, [gcn::ExportControl], four values
GCNSPV_OP(Export,            0, Guest | Effect | PerLane)
// guard, [the immediate of s_sendmsg]: emits a vertex, ends a strip, or both
GCNSPV_OP(SendVertex,        0, Guest | Effect | PerLane)
// A geometry shader's outputs start anew, and last until it emits the vertex.
GCNSPV_OP(BeginVertex,       0, Guest | Effect)
// guard: the pixels where it is false are killed. It ends a pixel shader.
GCNSPV_OP(KeepPixels,        0, Guest | Effect | PerLane)
// guard, [which instruction], values...: what a trace shows of it. See transform/trace/probes.hpp.
GCNSPV_OP(Probe,             0, Guest | Effect | PerLane)
