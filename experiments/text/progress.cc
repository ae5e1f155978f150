#include "bloomlab/experiments/text/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "absl/strings/str_format.h"
#include "bloomlab/experiments/text/numbers.h"

namespace bloomlab {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";
constexpr int kBarWidth = 30;
constexpr auto kRedrawAfter = std::chrono::milliseconds(100);

}  // namespace

Progress::Progress(std::string label, double total_work)
    : label_(std::move(label)),
      total_work_(total_work),
      visible_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_ != start_) std::fputs(kEraseLine, stderr);
}

void Progress::Advance(double work) {
  if (!visible_) return;
  const std::scoped_lock lock(mutex_);
  work_ += work;
  const Clock::time_point now = Clock::now();
  if (work_ <= 0 || now - drawn_ < kRedrawAfter) return;
  drawn_ = now;

  const double share = std::min(work_ / total_work_, 1.0);
  const double seconds = std::chrono::duration<double>(now - start_).count();
  const double left = std::max(1.0, std::ceil(seconds * (1 - share) / share));
  const std::string bar(static_cast<size_t>(share * kBarWidth), '#');
  absl::FPrintF(stderr, "%s%s [%-*s] %3.0f%%  about %s left", kEraseLine,
                label_, kBarWidth, bar, 100 * share, FormatSeconds(left));
}

}  // namespace bloomlab
