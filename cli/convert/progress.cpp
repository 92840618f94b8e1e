#include "cli/convert/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace gcnspv::cli {

Progress::Progress(std::size_t total) : total_(total), isVisible_(isatty(fileno(stderr)) != 0) {
  draw();
}

void Progress::advance() {
  constexpr double secondsBetweenDrawings = 0.1;
  if (++done_ == total_ || drawnColumns_ == 0 ||
      stopwatch_.seconds() - drawnAt_ > secondsBetweenDrawings) {
    draw();
  }
}

void Progress::draw() {
  if (!isVisible_ || total_ == 0) {
    return;
  }
  constexpr std::size_t width = 30;
  drawnAt_ = stopwatch_.seconds();
  std::string line =
      fmt::format("[{:<{}}] {}/{}", std::string(width * done_ / total_, '#'), width, done_, total_);
  if (done_ != 0 && drawnAt_ > 1) {
    line += fmt::format(", {:.0f} s left", drawnAt_ * static_cast<double>(total_ - done_) /
                                               static_cast<double>(done_));
  }
  drawnColumns_ = std::max(drawnColumns_, line.size());
  std::fputs(fmt::format("\r{:<{}}", line, drawnColumns_).c_str(), stderr);
}

void Progress::clear() {
  if (drawnColumns_ != 0) {
    std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawnColumns_), "");
    drawnColumns_ = 0;
  }
}

} // namespace gcnspv::cli
