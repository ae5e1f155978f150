#include <sstream>

#include "bloomlab/filters/filter_file.h"
#include "bloomlab/filters/typed_filter.h"

int main() {
  using Seen = bloomlab::TypedFilter<bloomlab::typed::Split512, 8>;
  Seen seen = Seen::Create({.num_keys = 1000, .fpr = 0.01}).value();
  seen.Insert("apple");

  std::stringstream file;
  if (!WriteFilter(seen.dynamic(), file).ok()) return 1;
  const bloomlab::Filter loaded = bloomlab::ReadFilter(file).value();
  return loaded.MayContain("apple") && !loaded.MayContain("pear") ? 0 : 1;
}
