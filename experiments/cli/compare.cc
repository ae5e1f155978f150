#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "bloomlab/bench/machine.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/cli/run_options.h"
#include "bloomlab/experiments/compare/output.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

// All but the keys, which may take long to read. num_keys is 0 if not given.
absl::StatusOr<Question> ParseQuestion(const Arguments& arguments) {
  Question question;
  BLOOMLAB_ASSIGN_OR_RETURN(const auto n, arguments.GetCount("n", 1, kMaxKeys));
  question.num_keys = n.value_or(0);
  BLOOMLAB_ASSIGN_OR_RETURN(question.fpr,
                            arguments.Get("fpr", ParseProbability));
  BLOOMLAB_ASSIGN_OR_RETURN(question.miss_seconds,
                            arguments.Get("miss-cost", ParseSeconds));
  if (!question.fpr && !question.miss_seconds) {
    return BadInput("give --fpr, or --miss-cost to have F chosen");
  }
  if (question.miss_seconds == 0) return BadInput("--miss-cost must not be 0");
  BLOOMLAB_ASSIGN_OR_RETURN(question.max_bytes,
                            arguments.Get("memory", ParseBytes));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto seed, arguments.Get("seed", ParseCount));
  question.seed = seed.value_or(0);
  BLOOMLAB_ASSIGN_OR_RETURN(const RunOptions run, RunOptions::From(arguments));
  question.num_threads = run.max_threads;
  question.target = run.target;
  BLOOMLAB_ASSIGN_OR_RETURN(question.types, LayoutAxis(arguments, "all"));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto all, StrategyAxes(arguments, "all"));
  for (const absl::StatusOr<Strategy>& strategy : all) {
    if (strategy.ok()) question.strategies.push_back(*strategy);
  }
  if (question.strategies.empty()) return all.front().status();
  return question;
}

absl::Status SetKeys(const OpenedKeys& keys, Question& question) {
  question.keys = keys.source.get();
  if (question.num_keys == 0) {
    if (!keys.file) return BadInput("give --n: a generator has no count");
    question.num_keys = keys.file->num_distinct;
  }
  if (keys.file && keys.file->num_distinct > question.num_keys) {
    std::cerr << "The file has more keys than --n: the recommended filter is "
                 "too small for all of them, so its command has KEYS in place "
                 "of the file.\n";
  }
  return CheckMeasurable(question);
}

absl::StatusOr<RunFolder> OpenFolder(const Arguments& arguments,
                                     const Question& question,
                                     const OpenedKeys& keys) {
  nlohmann::json run = {{"settings", arguments.values}};
  for (const char* incidental : {"out", "threads"}) {
    run["settings"].erase(incidental);
  }
  if (keys.file) {
    run["key_file"] = {
        {"distinct_keys", keys.file->num_distinct},
        {"checksum", absl::StrFormat("%016x", keys.file->checksum)}};
  }
  BLOOMLAB_ASSIGN_OR_RETURN(
      RunFolder folder, RunFolder::Open(arguments.Text("out"), "compare", run,
                                        arguments.command_line));
  folder.manifest()["machine"] = DescribeMachine(*question.target);
  return folder;
}

std::vector<std::string> KeyArguments(const Arguments& arguments,
                                      const Question& question,
                                      const OpenedKeys& keys) {
  const bool fits = keys.file && keys.file->num_distinct <= question.num_keys;
  std::string path = fits ? arguments.Text("keys") : "KEYS";
  if (path != "-" && path.starts_with('-')) path.insert(0, "./");
  KeyOptions options = KeyOptions::From(arguments);
  if (!keys.file && !keys.source->has_strings()) options.type = "u64";
  std::vector<std::string> words = options.ToFlags();
  words.insert(words.begin(), path);
  for (const std::string& plugin : arguments.Texts("plugin")) {
    words.insert(words.end(), {"--plugin", plugin});
  }
  return words;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(Question question, ParseQuestion(arguments));
  // A rare F needs its many keys even if they are long.
  const uint64_t max_bytes =
      std::max<uint64_t>(256'000'000, 4096 * KeysNeeded(question));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const OpenedKeys keys,
      OpenKeys(arguments.Text("keys"), KeyOptions::From(arguments),
               kDefaultSampleKeys, max_bytes));
  BLOOMLAB_RETURN_IF_ERROR(SetKeys(keys, question));
  BLOOMLAB_ASSIGN_OR_RETURN(auto candidates, SizeCandidates(question));
  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            OpenFolder(arguments, question, keys));

  BLOOMLAB_ASSIGN_OR_RETURN(const Comparison comparison,
                            Compare(question, std::move(candidates)));
  const std::string advice =
      Advice(question, comparison, KeyArguments(arguments, question, keys));
  BLOOMLAB_RETURN_IF_ERROR(WriteCompareTables(folder, question, comparison));
  BLOOMLAB_RETURN_IF_ERROR(folder.Write("recommendation.txt", advice));
  BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
  std::cout << advice;
  return comparison.winner() != nullptr ? Exit::kDone : Exit::kCheckFailed;
}

}  // namespace

Command CompareCommand() {
  constexpr Option::Kind kList = Option::kList;
  std::vector<Option> options = {
      {"--keys", "KEYS", "A sample of your keys: a file, -, or a generator",
       Option::kValue, /*required=*/true},
      {"--n", "N",
       "Keys in the real filter (default: the file's distinct keys)"},
      {"--fpr", "F", "The highest acceptable false-positive rate: 0.1%"},
      {"--memory", "SIZE",
       "The most that the filter may take: 256MB (default: twice the leanest)"},
      {"--miss-cost", "TIME",
       "The price of a false positive, by which F is chosen too: 200us"},
      {"--layout", "NAMES", "Layouts (default: all)", kList},
      {"--hash", "NAMES", "Hashes (default: all, those of plugins too)", kList},
      {"--scheme", "NAMES", "Schemes (default: all)", kList},
      {"--hash-bits", "B", "Keep only the low B bits of each hash", kList},
      {"--seed", "S", "Seed of the measurements (default: 0)"},
      {"--out", "DIR", "The run folder", Option::kValue, /*required=*/true}};
  for (const Option& option : RunOptions::Flags()) options.push_back(option);
  for (const Option& option : KeyFlags()) options.push_back(option);
  return {.name = "compare",
          .summary = "Choose the hash and layout for your keys",
          .example =
              "bloomlab compare --keys urls.txt --n 100M --fpr 0.1% --memory "
              "256MB --out runs/urls\n"
              "bloomlab compare --keys orders.csv --column id --key-type u64 "
              "--miss-cost 200us --out runs/ids",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
