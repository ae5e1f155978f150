#include "bloomlab/experiments/run/row_labels.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

std::vector<std::string> AxesOf(const Row& row) {
  std::vector<std::string> axes = {"case", "grid",   "library",   "layout",
                                   "hash", "scheme", "hash_bits", "keys",
                                   "n",    "m",      "k",         "op",
                                   "api",  "batch",  "hit_rate",  "threads"};
  // A sweep counts the same on every target; a time belongs to its target.
  if (IsTimed(row)) axes.emplace_back("target");
  return axes;
}

// A batch of 0 stands for the default.
std::string Describe(const Row& row, const std::vector<std::string>& axes) {
  std::vector<std::string> words;
  for (const std::string& axis : axes) {
    const std::string word = axis + " " + Printable(row[axis].text());
    if (!row[axis].empty() && word != "batch 0") words.push_back(word);
  }
  return absl::StrJoin(words, ", ");
}

}  // namespace

std::string DescribeAxes(const Row& row) { return Describe(row, AxesOf(row)); }

RowLabels::RowLabels(const Rows& rows) {
  std::vector<std::string> shared;
  for (const std::string& axis : AxesOf(rows.front())) {
    const auto differs = [&](const Row& row) {
      return row[axis] != rows.front()[axis];
    };
    (std::ranges::any_of(rows, differs) ? varying_ : shared).push_back(axis);
  }
  shared_ = Describe(rows.front(), shared);
}

std::vector<std::string> RowLabels::Header(
    std::vector<std::string> more) const {
  more.insert_range(more.begin(), varying_);
  return more;
}

std::vector<std::string> RowLabels::Cells(const Row& row,
                                          std::vector<std::string> more) const {
  std::vector<std::string> cells;
  for (const std::string& axis : varying_) cells.push_back(row[axis].text());
  cells.append_range(more);
  return cells;
}

}  // namespace bloomlab
