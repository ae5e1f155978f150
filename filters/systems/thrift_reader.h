// Enough of Thrift's compact protocol to read some fields of a struct and skip
// the others. Bad data sets the stream's failbit, which ends every loop; time
// is linear in the input, and nothing is allocated.

#pragma once

#include <cstdint>
#include <istream>

#include "absl/functional/function_ref.h"

namespace bloomlab {

class ThriftReader {
 public:
  enum Type : uint8_t {
    kTrue = 1,
    kFalse,
    kByte,
    kI16,
    kI32,
    kI64,
    kDouble,
    kBinary,
    kList,
    kSet,
    kMap,
    kStruct,
    kUuid,
  };

  explicit ThriftReader(std::istream& in) : in_(in) {}

  // Signed numbers are still in zigzag form.
  uint64_t ReadVarint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const int byte = in_.get();
      value |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    Fail();
    return 0;
  }

  // `read_field` must read or skip the field's value.
  void ReadStruct(absl::FunctionRef<void(int64_t id, int type)> read_field) {
    int64_t id = 0;
    for (int byte = in_.get(); byte > 0; byte = in_.get()) {
      if (byte >> 4 != 0) {
        id += byte >> 4;
      } else {
        const auto zigzag = static_cast<uint16_t>(ReadVarint());
        id = (zigzag >> 1) ^ -(zigzag & 1);
      }
      read_field(id, byte & 0xf);
    }
  }

  void Skip(int type, int depth = 0) {
    constexpr int kMaxDepth = 64;
    // A field's bool is in its type, but an element's takes a byte.
    const auto skip_element = [&](int of) {
      Skip(of == kTrue || of == kFalse ? kByte : of, depth + 1);
    };
    if (depth > kMaxDepth || type < kTrue || type > kUuid) {
      Fail();
    } else if (type == kByte || type == kDouble || type == kUuid) {
      SkipBytes(type == kByte ? 1 : type == kDouble ? 8 : 16);
    } else if (type >= kI16 && type <= kI64) {
      ReadVarint();
    } else if (type == kBinary) {
      SkipBytes(static_cast<uint32_t>(ReadVarint()));
    } else if (type == kList || type == kSet) {
      const int byte = in_.get();
      uint64_t size = byte >> 4 == 15 ? ReadVarint() : byte >> 4;
      for (; size > 0 && in_; --size) skip_element(byte & 0xf);
    } else if (type == kMap) {
      uint64_t size = ReadVarint();
      const int types = size > 0 ? in_.get() : 0;
      for (; size > 0 && in_; --size) {
        skip_element(types >> 4);
        skip_element(types & 0xf);
      }
    } else if (type == kStruct) {
      ReadStruct([&](int64_t, int field) { Skip(field, depth + 1); });
    }
  }

 private:
  void Fail() { in_.setstate(std::ios::failbit); }
  void SkipBytes(std::streamsize count) {
    if (in_.ignore(count).gcount() < count) Fail();
  }

  std::istream& in_;
};

}  // namespace bloomlab
