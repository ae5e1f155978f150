#include <algorithm>
#include <mutex>

#include "bloomlab/filters/filter_type.h"
#include "bloomlab/hashing/internal/status.h"

// One line per built-in type, in the order of `bloomlab list`. Each names a
// function that the type's own file defines.
#define BLOOMLAB_FILTER_TYPES(X) \
  X(ClassicType)                 \
  X(PartitionedType)             \
  X(Block512Type)                \
  X(Block64Type)                 \
  X(Split256Type)                \
  X(Split512Type)                \
  X(Sector512Type)

namespace bloomlab {

#define BLOOMLAB_DECLARE(function) const FilterType* function();
BLOOMLAB_FILTER_TYPES(BLOOMLAB_DECLARE)

namespace {

struct Registry {
  std::mutex mutex;
#define BLOOMLAB_CALL(function) function(),
  std::vector<const FilterType*> types = {BLOOMLAB_FILTER_TYPES(BLOOMLAB_CALL)};
};

// Never destroyed, since destructors of static objects may still use it.
Registry& TheRegistry() {
  static Registry& registry = *new Registry;
  return registry;
}

}  // namespace

std::vector<const FilterType*> FilterTypes() {
  const std::scoped_lock lock(TheRegistry().mutex);
  return TheRegistry().types;
}

absl::StatusOr<const FilterType*> FindFilterType(std::string_view name) {
  return FindByName("layout", name, FilterTypes());
}

absl::Status RegisterFilterType(const FilterType& type) {
  const std::string_view name = type.name;
  BLOOMLAB_RETURN_IF_ERROR(CheckName("filter type", name, 16));
  auto& [mutex, types] = TheRegistry();
  const std::scoped_lock lock(mutex);
  if (std::ranges::contains(types, name, &FilterType::name)) {
    return BadInput("there is a filter type called '%s' already", name);
  }
  types.push_back(&type);
  return absl::OkStatus();
}

}  // namespace bloomlab
