#include "bloomlab/experiments/cli/filter/keys.h"

#include <array>
#include <iostream>

#include "absl/strings/escaping.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

void AppendLine(const KeyFormat& format, KeyBatch keys, size_t index,
                std::string& lines) {
  if (format.kind != KeyKind::kStrings) {
    AppendNumber(format.kind, keys, index, lines);
  } else if (const std::string_view key = keys.strings()[index];
             format.form == KeyFormat::kBlocks &&
             (key.contains('\n') || key.contains('\r'))) {
    lines += '"' + absl::CEscape(std::string(key)) + '"';
  } else {
    lines += key;
  }
  lines += '\n';
}

}  // namespace

absl::StatusOr<KeyReader> OpenKeysOfFilter(const Arguments& arguments,
                                           KeyKind stored) {
  const KeyOptions options = KeyOptions::From(arguments);
  BLOOMLAB_ASSIGN_OR_RETURN(
      KeyReader reader, OpenKeyReader(arguments.Text("KEYS"), options, stored));
  if (stored != KeyKind::kUnknown && !KeysMatch(stored, reader.kind())) {
    return BadInput(
        "%s was built from %s keys, which --key-type %s would never match",
        arguments.Text("FILE"), KeyKindName(stored), options.type);
  }
  if (stored == KeyKind::kUnknown && options.type.empty()) {
    std::cerr << "Note: the filter does not say what its keys are, so these "
                 "are read as "
              << KeyKindName(reader.kind()) << "; see --key-type.\n";
  }
  return reader;
}

absl::Status PrintKeys(
    KeyReader& reader, bool wanted,
    absl::FunctionRef<absl::Status(KeyBatch, std::span<bool>)> answer) {
  constexpr size_t kSliceKeys = 8192;
  std::array<bool, kSliceKeys> answers;
  std::array<uint16_t, kSliceKeys> picked;
  std::string lines;
  return reader.ForEachBatch([&](KeyBatch batch) {
    for (size_t first = 0; first < batch.size(); first += kSliceKeys) {
      const KeyBatch keys = batch.Slice(first, kSliceKeys);
      const absl::Status status = answer(keys, {answers.data(), keys.size()});
      // Without a branch, which mixed answers would mispredict.
      size_t num_picked = 0;
      for (size_t i = 0; i < keys.size(); ++i) {
        picked[num_picked] = static_cast<uint16_t>(i);
        num_picked += answers[i] == wanted;
      }
      lines.clear();
      for (size_t i = 0; i < num_picked; ++i)
        AppendLine(reader.format(), keys, picked[i], lines);
      std::cout << lines;
      BLOOMLAB_RETURN_IF_ERROR(status);
    }
    return std::cout ? absl::OkStatus()
                     : BadInput("cannot write to standard output");
  });
}

}  // namespace bloomlab
