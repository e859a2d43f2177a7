#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "storage/checksum.h"

namespace serac {

struct FileInfo {
  std::uint64_t size = 0;
  std::string version;  // Changes when the file is written again.
  std::string origin;   // The stamp given when it was written, if the store keeps one.
};

struct FolderEntry {
  std::string name;
  bool is_folder = false;
  FileInfo info;  // Only where the listing gives a version, which need not be the one that stat gives.
};

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

struct Chunk {
  std::string bytes;
  std::string version;
};

struct WriteOptions {
  bool replace = false;
  std::string origin;
};

class Store;

// A file to copy. The store that takes it decides how; the source paces and measures the parts.
class CopySource {
 public:
  struct Parts {
    std::uint64_t size;
    bool in_memory;  // Whether a part passes through this process.
    bool in_order;
  };

  CopySource(const Store& holder, std::string file, FileInfo facts)
      : store(holder), path(std::move(file)), info(std::move(facts)) {}
  virtual ~CopySource() = default;

  virtual void for_each_part(Parts parts, const std::function<void(std::size_t, ByteRange)>& move) const = 0;
  // Throws if the file has changed since `info` was taken. Its CRC is then among the `checksums`.
  Buffer read(ByteRange range) const;

  const Store& store;
  const std::string path;
  const FileInfo info;
  // Of the parts that were read. A store that copies a part by itself adds its own.
  mutable PartChecksums checksums;
};

// Writes files, from any thread. A file takes its name only when whole and durable, and at the
// latest in flush(). A write returns false, having changed nothing, when the name is taken; after a
// lost reply it may be taken by this very write.
class WriteBatch {
 public:
  virtual ~WriteBatch() = default;

  virtual bool put(const std::string& path, std::string_view bytes, const WriteOptions& options) = 0;
  virtual bool copy(const std::string& path, const CopySource& source, const WriteOptions& options) = 0;
  virtual void flush() = 0;
};

// One file system or object store. Thread-safe, and retries by itself. A const Store cannot write.
class Store {
 public:
  virtual ~Store() = default;

  virtual std::optional<FileInfo> stat(const std::string& path) const = 0;
  // The whole file without a range; less than the range where the file ends. Throws kNotFound.
  virtual Chunk read(const std::string& path, std::optional<ByteRange> range) const = 0;
  // What lies directly in a folder; nothing if there is no such folder.
  virtual std::vector<FolderEntry> list(const std::string& folder) const = 0;
  // Those whose names begin with `start`, if the store can tell them all in one request.
  virtual std::optional<std::vector<FolderEntry>> list_if_few(const std::string& /*folder*/,
                                                              const std::string& /*start*/) const {
    return std::nullopt;
  }
  // A path that is equal for equal places, across links and endpoints.
  virtual std::string identity(const std::string& path) const = 0;
  // Whether WriteBatch::copy can move that store's bytes without passing them through this process.
  virtual bool copies_directly_from(const Store& /*source*/) const { return false; }

  // For files below `root`, where unfinished ones may be kept.
  virtual std::unique_ptr<WriteBatch> begin_batch(const std::string& root) = 0;
  // Atomic and durable. False when the name is taken, as in a batch.
  virtual bool put(const std::string& path, std::string_view bytes, const WriteOptions& options) = 0;
  // A missing file is no error.
  virtual void remove(const std::string& path) = 0;
  // Both do nothing in a store without folders.
  virtual void create_folder(const std::string& /*folder*/) {}
  virtual void remove_empty_folder(const std::string& /*folder*/) {}
};

}  // namespace serac
