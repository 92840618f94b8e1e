#include "cli/picture_check.hpp"

#include "cli/picture.hpp"
#include "cli/write_file.hpp"
#include "emulator-hooks/cases/backend.hpp"

#include <cmath>
#include <filesystem>

namespace gcnspv::cli {
namespace {

class PictureCheck {
public:
  PictureCheck(const Picture& picture, const Case& testCase, const RegionMemory& memory)
      : picture_(picture), layout_(picture.format),
        actual_(memory.bytesAt(picture.address, picture.bytes())), expected_(actual_),
        marks_(actual_.size()) {
    for (const Expectation& expectation : testCase.expect) {
      mark(expectation, memory);
    }
    for (u64 texel = 0; texel < actual_.size() / layout_.bytes; ++texel) {
      const std::optional<WrongChannel> wrong = worstChannelOf(texel);
      checkedCount_ += isChecked(texel) ? 1 : 0;
      wrongCount_ += wrong ? 1 : 0;
      first_ = first_ ? first_ : wrong;
      worst_ = wrong && (!worst_ || wrong->error > worst_->error) ? wrong : worst_;
    }
  }

  bool fails() const { return first_.has_value(); }

  std::string describe() const {
    return fmt::format(
        "{} of {}, channel {} at {:#x}: expected {:.9g}, got {:.9g}; {} of {} pixels "
        "differ; the largest error is {:.9g}, in channel {} of {}",
        placeOf(first_->texel), picture_.name, first_->channel->name,
        picture_.address + first_->texel * layout_.bytes + first_->channel->firstBit / 8,
        first_->expected, first_->actual, wrongCount_, checkedCount_, worst_->error,
        worst_->channel->name, placeOf(worst_->texel));
  }

  std::string actualPng() const {
    return png([&](u64 texel) { return layout_.colorOf(texelOf(actual_, texel)); });
  }

  /// Transparent where nothing is expected.
  std::string expectedPng() const {
    return png([&](u64 texel) {
      return isChecked(texel) ? layout_.colorOf(texelOf(expected_, texel)) : Rgba{};
    });
  }

  /// Black where it is right, and red where it is wrong: the brighter, the larger the error.
  std::string differencePng() const {
    return png([&](u64 texel) {
      const std::optional<WrongChannel> wrong = worstChannelOf(texel);
      if (!wrong) {
        return isChecked(texel) ? Rgba{0, 0, 0, 255} : Rgba{};
      }
      const double share = wrong->error == worst_->error ? 1 : wrong->error / worst_->error;
      return Rgba{static_cast<u8>(128 + 127 * share), 0, 0, 255};
    });
  }

private:
  enum Mark : u8 { Unchecked, Right, Wrong };

  struct WrongChannel {
    u64 texel;
    const TexelLayout::Channel* channel;
    double expected;
    double actual;
    double error;
  };

  void mark(const Expectation& expectation, const RegionMemory& memory) {
    const Bytes found = memory.bytesAt(expectation.address, expectation.bytes.size());
    for (u64 offset = 0; offset < found.size(); ++offset) {
      const u64 byte = expectation.address + offset - picture_.address;
      if (byte < marks_.size() && marks_[byte] != Wrong) {
        const u64 element = offset - offset % elementBytes(expectation.type);
        marks_[byte] = isMet(expectation, found, element) ? Right : Wrong;
        expected_[byte] = expectation.bytes[offset];
      }
    }
  }

  std::span<const u8> texelOf(const Bytes& bytes, u64 texel) const {
    return std::span(bytes).subspan(texel * layout_.bytes, layout_.bytes);
  }

  bool isChecked(u64 texel) const { return std::ranges::max(texelOf(marks_, texel)) != Unchecked; }

  std::optional<WrongChannel> worstChannelOf(u64 texel) const {
    const std::span marks = texelOf(marks_, texel);
    const std::span expected = texelOf(expected_, texel);
    const std::span actual = texelOf(actual_, texel);
    std::optional<WrongChannel> worst;
    for (const TexelLayout::Channel& channel : layout_.channels) {
      const auto end = marks.begin() + divideRoundingUp(channel.firstBit + channel.bits, 8U);
      if (std::find(marks.begin() + channel.firstBit / 8, end, Wrong) == end ||
          channel.rawIn(expected) == channel.rawIn(actual)) {
        continue;
      }
      const double wanted = layout_.numberOf(channel, expected);
      const double found = layout_.numberOf(channel, actual);
      const double error = std::isnan(wanted - found) ? HUGE_VAL : std::abs(wanted - found);
      if (!worst || error > worst->error) {
        worst = {texel, &channel, wanted, found, error};
      }
    }
    return worst;
  }

  std::string placeOf(u64 texel) const {
    const u64 plane = texel / picture_.texelsInPlane();
    std::string text = fmt::format("pixel {},{}", texel % picture_.width,
                                   texel / picture_.width % picture_.height);
    if (picture_.samples > 1) {
      text += fmt::format(" (sample {})", plane % picture_.samples);
    }
    if (picture_.layers > 1) {
      text += fmt::format(" in layer {}", plane / picture_.samples);
    }
    return text;
  }

  std::string png(const std::function<Rgba(u64)>& colorOf) const {
    return encodePng(picture_, first_ ? first_->texel / picture_.texelsInPlane() : 0, colorOf);
  }

  const Picture& picture_;
  TexelLayout layout_;
  Bytes actual_;
  Bytes expected_;
  Bytes marks_; ///< A Mark for each byte.
  u64 checkedCount_ = 0;
  u64 wrongCount_ = 0;
  std::optional<WrongChannel> first_;
  std::optional<WrongChannel> worst_;
};

} // namespace

std::optional<std::string> describeWrongPixels(const Case& testCase, const RegionMemory& memory) {
  for (const Picture& picture : picturesOf(testCase)) {
    // A format that has no picture keeps the message about bytes.
    const Result<std::string> described = guarded([&] {
      const PictureCheck check(picture, testCase, memory);
      return check.fails() ? check.describe() : std::string();
    });
    if (described && !described->empty()) {
      return *described;
    }
  }
  return std::nullopt;
}

void writePictures(const std::string& stem, const Case& testCase, const RegionMemory& memory) {
  const std::vector<Picture> pictures = picturesOf(testCase);
  for (std::size_t index = 0; index < pictures.size(); ++index) {
    const PictureCheck check(pictures[index], testCase, memory);
    const std::string name = stem + pictures[index].fileSuffix;
    // The difference from an earlier run must not outlive its fault.
    std::error_code ignored;
    const bool compares =
        check.fails() || std::filesystem::exists(name + ".difference.png", ignored);
    if (compares || index < testCase.draw->targets.size()) {
      writeFile(name + ".png", check.actualPng());
    }
    if (compares) {
      writeFile(name + ".expected.png", check.expectedPng());
      writeFile(name + ".difference.png", check.differencePng());
    }
  }
}

} // namespace gcnspv::cli
