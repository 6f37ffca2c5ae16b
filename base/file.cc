#include "base/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>

#include "base/text.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

// Room past the end of the text, which lets simdjson parse it in place.
constexpr size_t kPadding = 64;

[[noreturn]] void fail_with_errno(std::string_view path, std::string_view action) {
  const int code = errno;
  throw InputError(fmt::format("{}: cannot {}: {}", printable(path), action, std::generic_category().message(code)));
}

[[noreturn]] void refuse_size(std::string_view name) {
  throw InputError(fmt::format("{}: larger than the limit of {} MiB", printable(name), kMaxFileBytes >> 20));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

std::string read_all(int descriptor, const std::string& name) {
  struct stat status = {};
  if (::fstat(descriptor, &status) != 0) fail_with_errno(name, "read");
  const size_t expected = S_ISREG(status.st_mode) ? status.st_size : 0;
  if (expected > kMaxFileBytes) refuse_size(name);
  std::string text;
  text.reserve(std::max<size_t>(expected + 2 * kPadding, 1 << 16));
  for (;;) {
    if (text.capacity() <= text.size() + kPadding) text.reserve(2 * text.capacity());
    const size_t before = text.size();
    ssize_t count = 0;
    text.resize_and_overwrite(text.capacity() - kPadding, [&](char* data, size_t room) {
      count = ::read(descriptor, data + before, room - before);
      return before + std::max<ssize_t>(count, 0);
    });
    if (count < 0 && errno != EINTR) fail_with_errno(name, "read");
    if (text.size() > kMaxFileBytes) refuse_size(name);
    // An endless device is not text, and there is no need to fill memory to learn that.
    if (count == 0 || (before == 0 && text.starts_with('\0'))) return text;
  }
}

void write_all(int descriptor, std::string_view text, std::string_view name) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) fail_with_errno(name, "write");
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// The links in /proc/self/fd, where /dev/stdout leads, stand for open files and not for their paths.
bool is_in_proc(const fs::path& path) {
  struct statfs system = {};
  return ::statfs(folder_of(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

fs::path link_target(const std::string& path) {
  constexpr int kMaxLinks = 40;
  fs::path target = path;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link || is_in_proc(target)) return target;
    target = folder_of(target) / next;
  }
  errno = ELOOP;
  fail_with_errno(path, "write");
}

void write_in_place(const fs::path& target, std::string_view text, const std::string& name) {
  // Opening these again would start a second file position, and the two would overwrite each other.
  std::error_code no_proc;
  if (fs::equivalent(folder_of(target), "/proc/self/fd", no_proc) &&
      (target.filename() == "1" || target.filename() == "2")) {
    std::fflush(nullptr);
    return write_all(target.filename() == "1" ? STDOUT_FILENO : STDERR_FILENO, text, name);
  }
  const Descriptor file(::open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file.get() < 0) fail_with_errno(name, "write");
  write_all(file.get(), text, name);
}

void replace(const fs::path& target, const struct stat* old, std::string_view text, const std::string& name) {
  static std::atomic<uint64_t> drafts = 0;
  if (old != nullptr && ::access(target.c_str(), W_OK) != 0) fail_with_errno(name, "write");
  fs::path draft;
  int number = -1;
  do {
    draft = folder_of(target) / fmt::format(".fenceline-{}-{}.tmp", ::getpid(), drafts++);
    number = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old != nullptr ? 0600 : 0666);
  } while (number < 0 && errno == EEXIST);
  const Descriptor file(number);
  if (number < 0) fail_with_errno(name, "write");
  try {
    write_all(number, text, name);
    if (old != nullptr) {
      // Only root can give a file away; for anyone else it becomes their own.
      std::ignore = ::fchown(number, old->st_uid, old->st_gid);
      if (::fchmod(number, old->st_mode & 07777) != 0 || ::fsync(number) != 0) fail_with_errno(name, "write");
    }
    if (::rename(draft.c_str(), target.c_str()) != 0) fail_with_errno(name, "write");
  } catch (const InputError&) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  if (text_.size() > kMaxFileBytes) refuse_size(name_);
  if (text_.starts_with("\xef\xbb\xbf")) text_.erase(0, 3);
  if (std::string_view(text_).substr(0, 64).contains('\0')) {
    fail("not UTF-8 text: if it is compressed, unpack it; if it is UTF-16, save it as UTF-8");
  }
}

Source Source::read(const std::string& path) {
  if (path == "-") return {"<stdin>", read_all(STDIN_FILENO, "<stdin>")};
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail_with_errno(path, "read");
  return {path, read_all(file.get(), path)};
}

std::string Source::place(size_t offset) const {
  const std::string_view before = std::string_view(text_).substr(0, offset);
  const size_t line_start = before.rfind('\n') + 1;
  return fmt::format("{}:{}:{}", printable(name_), std::ranges::count(before, '\n') + 1,
                     character_count(before.substr(line_start)) + 1);
}

void Source::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", printable(name_), cause)); }

void Source::fail_at(size_t offset, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", place(offset), cause));
}

void write_file(const std::string& path, std::string_view text) {
  if (path == "-") {
    std::fflush(stdout);
    return write_all(STDOUT_FILENO, text, "<stdout>");
  }
  const fs::path target = link_target(path);
  struct stat old = {};
  const bool exists = ::stat(target.c_str(), &old) == 0;
  if (is_in_proc(target) || (exists && !S_ISREG(old.st_mode))) return write_in_place(target, text, path);
  replace(target, exists ? &old : nullptr, text, path);
}

}  // namespace fenceline
