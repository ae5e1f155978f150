// Any text through the parsers of numbers, lists and ranges. What they accept
// must keep the promises of numbers.h.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "bloomlab/experiments/text/numbers.h"

namespace bloomlab {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

template <class Parser>
void FuzzRange(std::string_view text, Parser parse) {
  const auto values = ParseRange(text, parse);
  if (!values.ok()) return;
  Require(!values->empty() && values->size() <= kMaxRangeValues);
  Require(std::is_sorted(values->begin(), values->end()));
  Require(values->front() >= 0 && std::isfinite(values->back()));
}

void Fuzz(std::string_view text) {
  if (const auto count = ParseCount(text); count.ok()) {
    Require(ParseCount(std::to_string(*count)) == count);
  }
  if (const auto number = ParseNumber(text); number.ok()) {
    Require(ParseNumber(FormatExact(*number)) == number);
  }
  if (const auto fpr = ParseProbability(text); fpr.ok()) {
    Require(*fpr > 0 && *fpr < 1);
  }
  if (const auto items = SplitList(text); items.ok()) {
    Require(std::count(items->begin(), items->end(), "") == 0);
  }
  for (const CountParser parse : {ParseBits, ParseBytes}) {
    FuzzRange(text, parse);
  }
  for (const auto parse : {ParseNumber, ParseFraction, ParseSeconds}) {
    FuzzRange(text, parse);
  }
}

}  // namespace
}  // namespace bloomlab

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bloomlab::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
