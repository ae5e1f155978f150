#include "bloomlab/bench/keys/files/line_ends.h"

#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/bench/keys/files/line_ends.cc"
#include "bloomlab/hashing/internal/simd.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Marks whole vectors and returns how many bytes that was.
size_t MarkVectors(const uint8_t* text, size_t size, uint8_t* marks,
                   bool& unusual) {
  const hn::ScalableTag<uint8_t> d;
  const size_t lanes = hn::Lanes(d);
  if (lanes < 8) return 0;
  auto seen = hn::FirstN(d, 0);
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    const auto bytes = hn::LoadU(d, text + i);
    const auto ends = hn::Or(hn::Eq(bytes, hn::Set(d, '\n')),
                             hn::Eq(bytes, hn::Set(d, '\r')));
    hn::StoreMaskBits(d, ends, marks + i / 8);
    seen = hn::Or(seen, hn::Or(hn::Eq(bytes, hn::Zero(d)),
                               hn::Eq(bytes, hn::Set(d, 0xef))));
  }
  unusual = !hn::AllFalse(d, seen);
  return i;
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomlab {

HWY_EXPORT(MarkVectors);

bool MarkLineEnds(std::string_view text, std::vector<uint64_t>& marks) {
  // StoreMaskBits may write 8 bytes, however narrow the vector.
  marks.assign(text.size() / 64 + 2, 0);
  bool unusual = false;
  size_t i = HWY_DYNAMIC_DISPATCH(MarkVectors)(
      reinterpret_cast<const uint8_t*>(text.data()), text.size(),
      reinterpret_cast<uint8_t*>(marks.data()), unusual);
  for (; i < text.size(); ++i) {
    const uint64_t is_end = text[i] == '\n' || text[i] == '\r';
    marks[i / 64] |= is_end << (i % 64);
    unusual |= text[i] == '\0' || text[i] == '\xef';
  }
  return unusual;
}

}  // namespace bloomlab
#endif  // HWY_ONCE
