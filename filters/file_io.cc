#include "bloomlab/filters/file_io.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <random>
#include <string>
#include <system_error>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;

absl::Status CannotWrite(const fs::path& path, int error) {
  return absl::ErrnoToStatus(error, "cannot write " + path.string());
}

absl::Status Exists(const fs::path& path) {
  return absl::AlreadyExistsError(path.string() + " exists already");
}

fs::path FolderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// While it lives, holds back from this thread the signals that ask a program to
// stop, so that a draft can be removed first.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : kSignals) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  bool AnyArrived() const {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(kSignals, [&](int signal) {
      return sigismember(&pending, signal) && !sigismember(&before_, signal);
    });
  }

 private:
  static constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP};
  sigset_t before_;
};

// The functions below return 0 or an errno.

int WriteAll(int file, std::initializer_list<std::string_view> parts,
             const HeldSignals* signals = nullptr) {
  constexpr size_t kBytesAtOnce = size_t{16} << 20;
  for (std::string_view part : parts) {
    while (!part.empty()) {
      const ssize_t written =
          write(file, part.data(), std::min(part.size(), kBytesAtOnce));
      if (written < 0 && errno != EINTR) return errno;
      if (written > 0) part.remove_prefix(written);
      if (signals != nullptr && signals->AnyArrived()) return EINTR;
    }
  }
  return 0;
}

int WriteDirectly(const fs::path& path,
                  std::initializer_list<std::string_view> parts) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return errno;
  const int error = WriteAll(file, parts);
  close(file);
  return error;
}

// The draft takes the permissions of the file that it will replace.
int WriteDraft(const fs::path& draft, const fs::path& destination,
               std::initializer_list<std::string_view> parts,
               const HeldSignals& signals) {
  const int file =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return errno;
  if (struct stat old = {}; stat(destination.c_str(), &old) == 0) {
    fchmod(file, old.st_mode);
  }
  int error = WriteAll(file, parts, &signals);
  if (error == 0 && fsync(file) != 0) error = errno;
  if (close(file) != 0 && error == 0) error = errno;
  return signals.AnyArrived() ? EINTR : error;
}

int Publish(const fs::path& draft, const fs::path& path, IfExists if_exists) {
  if (if_exists == IfExists::kFail) {
    // Unlike a rename, a link cannot replace a file that has just appeared.
    // File systems without links still rename.
    if (link(draft.c_str(), path.c_str()) == 0) return 0;
    if (errno == EEXIST) return errno;
  }
  return rename(draft.c_str(), path.c_str()) == 0 ? 0 : errno;
}

}  // namespace

absl::Status CheckWritable(const fs::path& path, IfExists if_exists) {
  if (path.empty()) return BadInput("the output's name is empty");
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status)) return CannotWrite(path, EISDIR);
  if (fs::is_other(status)) return absl::OkStatus();
  if (fs::exists(status) && if_exists == IfExists::kFail) return Exists(path);
  if (access((FolderOf(path) / ".").c_str(), W_OK) != 0) {
    return CannotWrite(path, errno);
  }
  return absl::OkStatus();
}

absl::Status WriteFile(const fs::path& path,
                       std::initializer_list<std::string_view> parts,
                       IfExists if_exists) {
  BLOOMLAB_RETURN_IF_ERROR(CheckWritable(path, if_exists));
  std::error_code failure;
  if (fs::is_other(path, failure)) {
    const int error = WriteDirectly(path, parts);
    return error == 0 ? absl::OkStatus() : CannotWrite(path, error);
  }
  // A symbolic link stays, and its target is replaced.
  const fs::path destination = fs::weakly_canonical(path, failure);
  if (failure) return CannotWrite(path, failure.value());
  const fs::path draft =
      FolderOf(destination) / absl::StrFormat(".bloomlab-%d-%08x.tmp", getpid(),
                                              std::random_device()());
  int error = EINTR;
  // A program that handles the signal and goes on still gets its file.
  while (error == EINTR) {
    const HeldSignals signals;
    error = WriteDraft(draft, destination, parts, signals);
    if (error == 0) error = Publish(draft, destination, if_exists);
    unlink(draft.c_str());
  }
  if (error == EEXIST) return Exists(path);
  return error == 0 ? absl::OkStatus() : CannotWrite(path, error);
}

absl::StatusOr<std::ifstream> OpenForReading(const fs::path& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  std::ifstream file(path, std::ios::binary);
  if (file && !is_folder) return file;
  return absl::ErrnoToStatus(is_folder ? EISDIR : errno,
                             "cannot read " + path.string());
}

absl::StatusOr<std::shared_ptr<const std::string_view>> MapFile(
    const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return absl::ErrnoToStatus(errno, "cannot read " + path.string());
  struct stat status = {};
  fstat(file, &status);
  const size_t size = status.st_size;
  void* const start =
      size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  const int error = errno;
  close(file);
  if (!S_ISREG(status.st_mode))
    return BadInput("cannot map %s: it is not a regular file", path.string());
  if (start == MAP_FAILED)
    return absl::ErrnoToStatus(error, "cannot map " + path.string());
  return std::shared_ptr<const std::string_view>(
      new std::string_view(static_cast<const char*>(start), size),
      [start, size](const std::string_view* bytes) {
        munmap(start, size);
        delete bytes;
      });
}

}  // namespace bloomlab
