// Alters a valid filter file, and may forge its checksums, since random bytes
// would never get past them. What loads must work, and save as the same bytes.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "bloomlab/filters/filter_file.h"
#include "bloomlab/tests/filters/forged_files.h"

namespace bloomlab {
namespace {

template <class T>
T Pick(FuzzedDataProvider& input, const std::vector<T>& choices) {
  return choices[input.ConsumeIntegralInRange<size_t>(0, choices.size() - 1)];
}

void Fuzz(FuzzedDataProvider input) {
  const absl::StatusOr<Filter> valid =
      Filter::Create({.num_bits = input.ConsumeIntegralInRange(1, 1024),
                      .k = input.ConsumeIntegralInRange(1, 16),
                      .layout = Pick(input, Layouts())->name,
                      .hash = Pick(input, Hashes())->name,
                      .scheme = Pick(input, Schemes()).name});
  std::ostringstream out;
  if (!valid.ok() || !WriteFilter(*valid, out).ok()) return;

  std::string file = out.str();
  const bool is_pipe = input.ConsumeBool();
  const bool is_forged = input.ConsumeBool();
  if (input.ConsumeBool()) file.resize(input.ConsumeIntegralInRange(1, 512));
  while (input.remaining_bytes() > 0) {
    const auto offset = input.ConsumeIntegral<uint8_t>() % file.size();
    file[offset] = input.ConsumeIntegral<char>();
  }
  if (is_forged && file.size() >= 128) Reseal(file);

  TestStream in(file, is_pipe);
  FilterNotes notes;
  absl::StatusOr<Filter> filter = ReadFilter(in, &notes);
  if (!filter.ok()) return;
  if (!is_forged && file != out.str()) std::abort();
  std::ostringstream again;
  if (!WriteFilter(*filter, again, notes).ok() || again.str() != file) {
    std::abort();
  }
  filter->Insert("key");
  if (!filter->MayContain("key") || !(filter->FprFromFill() <= 1)) std::abort();
}

}  // namespace
}  // namespace bloomlab

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bloomlab::Fuzz({data, size});
  return 0;
}
