#include "storage/storage.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/error.h"
#include "storage/azure/azure_store.h"
#include "storage/gcs/gcs_store.h"
#include "storage/hdfs/hdfs_store.h"
#include "storage/local/link_fence.h"
#include "storage/local/local_store.h"
#include "storage/path.h"
#include "storage/s3/s3_store.h"

namespace serac {
namespace {

enum class StoreKind : std::uint8_t { kLocal, kS3, kGcs, kAzure, kHdfs };

StoreKind store_kind_of(const std::string& path, Fault if_unknown) {
  using enum StoreKind;
  static const std::map<std::string_view, StoreKind> kinds{
      {"", kLocal},     {"file", kLocal},  {"s3", kS3},      {"s3a", kS3},
      {"s3n", kS3},     {"gs", kGcs},      {"gcs", kGcs},    {"abfss", kAzure},
      {"abfs", kAzure}, {"wasbs", kAzure}, {"wasb", kAzure}, {"hdfs", kHdfs}};
  const std::string_view scheme = split_path(path).scheme;
  if (!kinds.contains(scheme))
    fail(if_unknown, "cannot reach {}: serac has no store for {}://", path, scheme);
  return kinds.at(scheme);
}

std::shared_ptr<Store> open_store(const std::string& path, const Properties& properties,
                                  const std::shared_ptr<Vendor>& vendor) {
  switch (store_kind_of(path, Fault::kRefused)) {
    case StoreKind::kS3:
      return std::make_shared<S3Store>(properties, vendor);
    case StoreKind::kGcs:
      return std::make_shared<GcsStore>(properties, vendor);
    case StoreKind::kAzure:
      return std::make_shared<AzureStore>(properties, vendor);
    case StoreKind::kHdfs:
      return std::make_shared<HdfsStore>(properties);
    default:
      return std::make_shared<LocalStore>();
  }
}

}  // namespace

void require_known_scheme(const std::string& path) { store_kind_of(path, Fault::kUsage); }

class Storage::Mount {
 public:
  Mount(std::string place, Properties settings, std::shared_ptr<Store> store = nullptr,
        std::shared_ptr<Vendor> vendor = nullptr)
      : prefix(std::move(place)),
        properties(std::move(settings)),
        given(std::move(store)),
        vendor_(std::move(vendor)) {}

  Store& store_for(const std::string& path) {
    if (given) return *given;
    const std::string scheme(split_path(path).scheme);
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Store>& store = by_scheme_[scheme];
    if (!store) store = open_store(path, properties, vendor_);
    return *store;
  }

  const std::string prefix;
  const Properties properties;
  const std::shared_ptr<Store> given;

 private:
  const std::shared_ptr<Vendor> vendor_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Store>> by_scheme_;
};

Storage::Storage(Properties properties) : mounts_{std::make_shared<Mount>("", std::move(properties))} {}

void Storage::mount(const std::string& prefix, Properties properties) {
  mounts_.push_back(std::make_shared<Mount>(canonical_path(prefix), std::move(properties)));
}

void Storage::mount(const std::string& prefix, std::shared_ptr<Store> store) {
  mounts_.push_back(std::make_shared<Mount>(canonical_path(prefix), Properties{}, std::move(store)));
}

Storage Storage::with(const Vended& vended) const {
  Storage changed = *this;
  if (vended.properties.empty() && !vended.vendor) return changed;
  for (std::shared_ptr<Mount>& mount : changed.mounts_) {
    mount = std::make_shared<Mount>(mount->prefix, overlay(vended.properties, mount->properties),
                                    mount->given, vended.vendor);
  }
  return changed;
}

Storage Storage::confined_to(const Strings& roots) const {
  Storage confined = *this;
  confined.check_path_ = [fence = std::make_shared<LinkFence>(roots)](const std::string& path) {
    if (!fence->holds(path))
      fail(Cause::kNoMapping, "{} lies outside the catalog's warehouse, and no mapping covers it", path);
  };
  return confined;
}

std::vector<std::pair<std::string, Properties>> Storage::mounts() const {
  std::vector<std::pair<std::string, Properties>> all;
  all.reserve(mounts_.size());
  for (const std::shared_ptr<Mount>& mount : mounts_) all.emplace_back(mount->prefix, mount->properties);
  return all;
}

Store& Storage::find(const std::string& path) const {
  if (check_path_) check_path_(path);
  Mount* best = mounts_.front().get();
  if (mounts_.size() > 1) {
    const std::string place = canonical_path(path);
    for (const std::shared_ptr<Mount>& mount : mounts_) {
      if (mount->prefix.size() > best->prefix.size() && path_below(mount->prefix, place)) best = mount.get();
    }
  }
  return best->store_for(path);
}

const Store& Storage::at(const std::string& path) const { return find(path); }

Store& Storage::at(const std::string& path) { return find(path); }

}  // namespace serac
