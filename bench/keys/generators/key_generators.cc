#include "bloomlab/bench/keys/generators/key_generators.h"

#include "bloomlab/bench/keys/generators/key_shapes.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr uint64_t TwoTo(int power) { return uint64_t{1} << power; }

constexpr uint64_t kSixteenDigits = 10'000'000'000'000'000;
constexpr uint64_t kSixteenFactorial = 20'922'789'888'000;
constexpr uint64_t kWordsWithUpToEightBits = 5'130'659'560;

constexpr KeyGenerator::Traits kGenerators[] = {
    {"random", "uniform 64-bit integers", key_shapes::Random, TwoTo(62)},
    {"sequential", "the integers 0, 1, 2, ...", key_shapes::Sequential,
     TwoTo(62)},
    {"strided", "the multiples of 4096", key_shapes::Strided, TwoTo(52)},
    {"high-bits", "integers whose low 32 bits are zero", key_shapes::HighBits,
     TwoTo(32)},
    {"sparse", "integers with few bits set, the fewest first",
     key_shapes::Sparse, kWordsWithUpToEightBits},
    {"digits", "consecutive decimal ids of 8 digits", key_shapes::Digits,
     kSixteenDigits, 16},
    {"words", "random letters, in the lengths of English words",
     key_shapes::Words, TwoTo(62), 18},
    {"urls", "numbered URLs", key_shapes::Urls, kSixteenDigits, 56},
    {"long-prefix", "a shared prefix of 256 bytes, then a number",
     key_shapes::LongPrefix, kSixteenDigits, 272},
    {"anagrams", "the orders of 16 letters", key_shapes::Anagrams,
     kSixteenFactorial, 16},
    {"uuids", "random UUIDs as text", key_shapes::Uuids, TwoTo(62), 36},
    {"ipv4", "consecutive IPv4 addresses as text", key_shapes::Ipv4, TwoTo(32),
     15},
    {"dna", "the overlapping 31-mers of a random genome", key_shapes::Dna,
     TwoTo(61), 31},
};

}  // namespace

const std::vector<KeyGenerator>& KeyGenerators() {
  static const std::vector<KeyGenerator> generators(std::begin(kGenerators),
                                                    std::end(kGenerators));
  return generators;
}

absl::StatusOr<const KeyGenerator*> FindKeyGenerator(std::string_view name) {
  std::vector<std::string> names;
  for (const KeyGenerator& generator : KeyGenerators()) {
    if (generator.name() == name) return &generator;
    names.push_back(generator.name());
  }
  return UnknownName("key generator", name, names);
}

}  // namespace bloomlab
