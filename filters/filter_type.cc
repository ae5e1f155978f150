#include "bloomlab/filters/filter_type.h"

#include <cmath>
#include <tuple>

#include "bloomlab/filters/internal/answers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

std::string FilterSpec::Describe() const {
  std::string text = absl::StrFormat("%s, M = %d, %s = %d", type->name,
                                     num_bits, type->parameter_name, parameter);
  if (strategy.hash != nullptr) {
    absl::StrAppendFormat(&text, ", %s (%d bits), %s", strategy.hash->name,
                          strategy.hash_bits, SchemeName(strategy.scheme));
  }
  return text;
}

std::strong_ordering operator<=>(const FilterSpec& a, const FilterSpec& b) {
  const auto fields = [](const FilterSpec& spec) {
    const auto& [hash, scheme, hash_bits] = spec.strategy;
    return std::tuple(std::string_view(spec.type ? spec.type->name : ""),
                      spec.num_bits, spec.parameter,
                      std::string_view(hash ? hash->name.c_str() : ""), scheme,
                      hash_bits);
  };
  return fields(a) <=> fields(b);
}

size_t AnyFilter::CountMayContain(KeyBatch keys) const {
  return CountFound(keys, [this](KeyBatch run, std::span<bool> found) {
    MayContain(run, found, Api::kBatch);
  });
}

absl::Status AnyFilter::Insert(KeyBatch /*keys*/, Api /*api*/) {
  return BadInput("%s takes no keys after it is built", spec_.type->name);
}

absl::Status AnyFilter::Erase(KeyBatch /*keys*/) {
  return BadInput("%s cannot erase keys", spec_.type->name);
}

absl::Status FilterType::CheckParameter(int parameter) const {
  const int step = parameter_step;
  if (parameter >= step && parameter <= max_parameter && parameter % step == 0)
    return absl::OkStatus();
  const std::string range =
      step == max_parameter ? absl::StrFormat("= %d", step)
      : step == 1 ? absl::StrFormat("from 1 to %d", max_parameter)
                  : absl::StrFormat("to be a multiple of %d up to %d", step,
                                    max_parameter);
  return BadInput("%s needs %s %s, not %d", name, parameter_name, range,
                  parameter);
}

absl::Status FilterType::Check(const FilterSpec& spec) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckParameter(spec.parameter));
  BLOOMLAB_RETURN_IF_ERROR(CheckStrategy(spec.strategy));
  const uint64_t step = BitsStep(spec.parameter);
  if (spec.num_bits < step) {
    return BadInput("%s needs M of at least %d bits, not %d", name, step,
                    spec.num_bits);
  }
  if (spec.num_bits > kMaxBits) {
    return BadInput("M = %d bits is past the limit of 2^40 (128 GiB)",
                    spec.num_bits);
  }
  if (spec.num_bits % step != 0) {
    return BadInput("%s needs M to be a multiple of %d bits, not %d", name,
                    step, spec.num_bits);
  }
  return absl::OkStatus();
}

double FilterType::PromisedFpr(const FilterSpec& spec,
                               uint64_t num_keys) const {
  if (spec.strategy.hash == nullptr) return IdealFpr(spec, num_keys);
  const double same_hash = -std::expm1(
      -std::ldexp(static_cast<double>(num_keys), -spec.strategy.hash_bits));
  const double ideal = IdealFpr(spec, num_keys);
  return ideal + same_hash - ideal * same_hash;
}

absl::StatusOr<std::unique_ptr<AnyFilter>> FilterType::Build(
    const FilterSpec& spec, const BuildOptions& options, KeyBatch keys) const {
  return BuildFromStream(spec, options, [keys](auto visit) { visit(keys); });
}

}  // namespace bloomlab
