#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/cli/filter/keys.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

// Returns a descriptor that holds the file's lock. Without it, the later of two
// updates would drop the keys of the earlier.
absl::StatusOr<int> Lock(const std::string& path) {
  while (true) {
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    struct stat locked = {};
    struct stat named = {};
    if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &locked) != 0 ||
        stat(path.c_str(), &named) != 0) {
      return absl::ErrnoToStatus(errno, "cannot update " + path);
    }
    if (!S_ISREG(locked.st_mode))
      return BadInput("cannot update %s: it is not a regular file", path);
    // An update that we waited for puts another file in this one's place.
    if (locked.st_ino == named.st_ino) return file;
    close(file);
  }
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string path = arguments.Text("FILE");
  if (path == "-") return BadInput("add updates a file, not standard input");
  BLOOMLAB_ASSIGN_OR_RETURN(const auto max_fpr, ParseMaxFpr(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(const int lock, Lock(path));
  const absl::Cleanup unlock = [lock] { close(lock); };
  BLOOMLAB_ASSIGN_OR_RETURN(NotedFilter noted, LoadNamedFilter(path));
  BLOOMLAB_ASSIGN_OR_RETURN(KeyReader reader,
                            OpenKeysOfFilter(arguments, noted.notes.key_kind));
  const double excused = noted.ExcusedFpr();
  BLOOMLAB_RETURN_IF_ERROR(reader.ForEachBatch([&](KeyBatch keys) {
    noted.filter.Insert(keys);
    return absl::OkStatus();
  }));
  const double fpr = noted.Fpr();
  std::optional<Sizing> target;
  if (noted.notes.num_keys > 0) {
    target = noted.ToSizing();
    if (!noted.Overfull()) target->fpr = std::max(target->fpr, excused);
  }
  BLOOMLAB_RETURN_IF_ERROR(
      CheckFpr(fpr, target, max_fpr, "Build it again with a larger --n"));
  BLOOMLAB_RETURN_IF_ERROR(SaveAs(path, IfExists::kReplace, noted, fpr));
  return Exit::kDone;
}

}  // namespace

Command FilterAddCommand() {
  std::vector<Option> options = {
      {"FILE", "", "A filter file", Option::kValue, /*required=*/true},
      {"KEYS", "", "A key file, or -; of the filter's key type by default",
       Option::kValue, /*required=*/true},
      MaxFprOption()};
  options.append_range(KeyFlags());
  return {.name = "add",
          .summary = "Add keys to a filter file, all of them or none",
          .example = "bloomlab filter add urls.bloom today.txt",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
