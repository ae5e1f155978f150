#include "bloomlab/filters/filter_file.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <fstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/escaping.h"
#include "bloomlab/filters/internal/stored_bits.h"
#include "bloomlab/hashing/internal/status.h"
#include "bloomlab/hashing/internal/xxhash.h"

namespace bloomlab {
namespace {

// As in PNG's signature, the high bit and CRLF reveal a text-mode transfer.
constexpr std::array<char, 8> kMagic = {'\x89', 'B', 'L',  'O',
                                        'O',    'M', '\r', '\n'};
constexpr uint32_t kVersion = 2;

// Stored as it lies in memory. Names are padded with zero bytes.
struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  KeyKind key_kind;
  uint8_t hash_bits;
  uint16_t k;
  uint64_t num_bits;
  uint64_t seed;
  uint64_t num_keys;
  std::array<char, 16> layout;
  std::array<char, 16> scheme;
  std::array<char, 32> hash;
  uint64_t hashing_checksum;
  uint64_t bits_checksum;
  uint64_t header_checksum;  // Of the fields above.
};
static_assert(sizeof(Header) == 128 &&
              std::has_unique_object_representations_v<Header>);

std::string_view BytesOf(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof(header)};
}

uint64_t Checksum(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

uint64_t HeaderChecksum(const Header& header) {
  return Checksum(BytesOf(header).substr(0, offsetof(Header, header_checksum)));
}

// Every length up to 32, and those on either side of where a hash's loop takes
// another turn. Byte i of each key is 167 i + 13, modulo 256.
std::vector<std::string_view> KeysOfEveryLengthClass() {
  static constexpr auto kBytes = [] {
    std::array<char, 1025> bytes = {};
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<char>(167 * i + 13);
    return bytes;
  }();
  std::vector<std::string_view> keys;
  for (size_t size = 0; size <= kBytes.size(); ++size) {
    if (size <= 32 || (size <= 257 && size % 16 <= 1) || size >= 1024)
      keys.emplace_back(kBytes.data(), size);
  }
  return keys;
}

// The checksum of the bit numbers that some fixed keys would set. It changes if
// the hash's name has come to mean another function.
uint64_t HashingChecksum(const Filter& filter, uint32_t version) {
  constexpr std::array<uint64_t, 2> kIntegers = {1, 0xfedcba9876543210};
  constexpr std::array<std::string_view, 2> kStringsOfVersion1 = {
      "key", "https://example.com/caf\xc3\xa9/0123456789"};
  static const auto& strings = *new auto(KeysOfEveryLengthClass());
  std::string bytes;
  for (const KeyBatch keys :
       {KeyBatch(kIntegers),
        version == 1 ? KeyBatch(kStringsOfVersion1) : KeyBatch(strings)}) {
    for (const std::vector<uint64_t>& bits : filter.BitsOf(keys)) {
      for (const uint64_t bit : bits) bytes += bloomlab::BytesOf(bit);
    }
  }
  return Checksum(bytes);
}

template <size_t kSize>
void SetName(std::array<char, kSize>& field, std::string_view name) {
  name.copy(field.data(), kSize);
}

// Escaped, since an unknown name is shown to the user; and never empty, which
// would select a default.
template <size_t kSize>
std::string GetName(const std::array<char, kSize>& field) {
  std::string name(field.begin(), field.end());
  name.resize(std::max<size_t>(name.find_last_not_of('\0') + 1, 1));
  return absl::CHexEscape(name);
}

absl::StatusOr<Header> MakeHeader(const Filter& filter,
                                  const FilterNotes& notes) {
  const Strategy& strategy = filter.strategy();
  BLOOMLAB_RETURN_IF_ERROR(CheckSavable(*strategy.hash));
  if (notes.num_keys > kMaxKeys) {
    return BadInput("N = %d is above the limit of 2^40 keys", notes.num_keys);
  }
  Header header = {};
  header.magic = kMagic;
  header.version = kVersion;
  header.key_kind = notes.key_kind;
  header.hash_bits = static_cast<uint8_t>(strategy.hash_bits);
  header.k = static_cast<uint16_t>(filter.k());
  header.num_bits = filter.num_bits();
  header.seed = filter.seed();
  header.num_keys = notes.num_keys;
  SetName(header.layout, filter.layout().name);
  SetName(header.scheme, SchemeName(strategy.scheme));
  SetName(header.hash, strategy.hash->name);
  header.hashing_checksum = HashingChecksum(filter, kVersion);
  header.bits_checksum = Checksum(StoredBits(filter));
  header.header_checksum = HeaderChecksum(header);
  return header;
}

absl::Status Damaged(std::string_view reason) {
  return absl::DataLossError(
      absl::StrFormat("the file is damaged: %s", reason));
}

absl::StatusOr<Header> ParseHeader(std::string_view bytes) {
  Header header = {};
  const size_t size =
      bytes.copy(reinterpret_cast<char*>(&header), sizeof(header));
  if (size == 0) return absl::DataLossError("the file is empty");
  if (!std::equal(kMagic.begin(),
                  kMagic.begin() + std::min(size, kMagic.size()),
                  header.magic.begin())) {
    return BadInput("not a bloomlab filter file");
  }
  // A later version may have another header, so this comes before the rest.
  if (header.version > kVersion) {
    return absl::UnimplementedError(absl::StrFormat(
        "the file has format version %d, newer than this bloomlab's %d",
        header.version, kVersion));
  }
  if (size < sizeof(header)) {
    return absl::DataLossError("the file is cut short within its header");
  }
  if (header.header_checksum != HeaderChecksum(header)) {
    return Damaged("its header fails the checksum");
  }
  if (header.version == 0 || header.key_kind > KeyKind::kDouble ||
      header.num_keys > kMaxKeys) {
    return Damaged("its header holds an impossible value");
  }
  return header;
}

absl::StatusOr<FilterSpec> SpecOf(const Header& header) {
  const std::string hash = GetName(header.hash);
  BLOOMLAB_ASSIGN_OR_RETURN(
      const Strategy strategy,
      FindStrategy(header.version == 1 ? HashOfVersion1(hash) : hash,
                   GetName(header.scheme), header.hash_bits));
  BLOOMLAB_RETURN_IF_ERROR(CheckSavable(*strategy.hash));
  BLOOMLAB_ASSIGN_OR_RETURN(const Layout* layout,
                            FindLayout(GetName(header.layout)));
  return FilterSpec{layout, header.num_bits, header.k, strategy};
}

absl::Status CheckContents(const Filter& filter, const Header& header,
                           Verify verify) {
  if (verify == Verify::kYes &&
      Checksum(StoredBits(filter)) != header.bits_checksum) {
    return Damaged("its bits fail the checksum");
  }
  if (const uint64_t end = filter.num_bits();
      end % 64 != 0 && filter.words()[end / 64] >> (end % 64) != 0) {
    return Damaged("it has bits set past its size");
  }
  if (HashingChecksum(filter, header.version) != header.hashing_checksum) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the hash '%s' is not the function that built this file, so stored "
        "keys would be missed",
        filter.strategy().hash->name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSavable(const Hash& hash) {
  if (hash.stable) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrFormat(
      "the hash '%s' is unstable: its values may differ in another process or "
      "on another platform, so a filter built with it cannot be saved",
      hash.name));
}

absl::Status SaveFilter(const Filter& filter, const std::filesystem::path& path,
                        const FilterNotes& notes, IfExists if_exists) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Header header, MakeHeader(filter, notes));
  return WriteFile(path, {BytesOf(header), StoredBits(filter)}, if_exists);
}

absl::StatusOr<Filter> LoadFilter(const std::filesystem::path& path,
                                  FilterNotes* notes) {
  BLOOMLAB_ASSIGN_OR_RETURN(std::ifstream file, OpenForReading(path));
  absl::StatusOr<Filter> filter = ReadFilter(file, notes);
  if (!filter.ok()) return WithContext(path.string(), filter.status());
  return filter;
}

absl::Status WriteFilter(const Filter& filter, std::ostream& out,
                         const FilterNotes& notes) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Header header, MakeHeader(filter, notes));
  out << BytesOf(header) << StoredBits(filter) << std::flush;
  return out ? absl::OkStatus()
             : absl::UnavailableError("cannot write the filter to its stream");
}

absl::StatusOr<Filter> ReadFilter(std::istream& in, FilterNotes* notes) {
  std::array<char, sizeof(Header)> start;
  in.read(start.data(), start.size());
  BLOOMLAB_ASSIGN_OR_RETURN(
      const Header header,
      ParseHeader({start.data(), static_cast<size_t>(in.gcount())}));
  BLOOMLAB_ASSIGN_OR_RETURN(const FilterSpec spec, SpecOf(header));
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter,
                            ReadStoredBits(in, spec, header.seed));
  BLOOMLAB_RETURN_IF_ERROR(CheckContents(filter, header, Verify::kYes));
  if (notes != nullptr) *notes = {header.key_kind, header.num_keys};
  return filter;
}

absl::StatusOr<FilterView> ViewFilter(std::string_view bytes,
                                      FilterNotes* notes, Verify verify) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Header header, ParseHeader(bytes));
  BLOOMLAB_ASSIGN_OR_RETURN(const FilterSpec spec, SpecOf(header));
  BLOOMLAB_ASSIGN_OR_RETURN(
      FilterView view,
      ViewStoredBits(bytes.substr(sizeof(Header)), spec, header.seed));
  BLOOMLAB_RETURN_IF_ERROR(CheckContents(*view, header, verify));
  if (notes != nullptr) *notes = {header.key_kind, header.num_keys};
  return view;
}

absl::StatusOr<FilterView> MapFilter(const std::filesystem::path& path,
                                     FilterNotes* notes, Verify verify) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto bytes, MapFile(path));
  const absl::StatusOr<FilterView> view = ViewFilter(*bytes, notes, verify);
  if (!view.ok()) return WithContext(path.string(), view.status());
  return FilterView(view->get(), [keep = std::pair(bytes, *view)](auto*) {});
}

}  // namespace bloomlab
