#pragma once

#include <map>
#include <memory>
#include <typeindex>

namespace halotone {

/// What a backend has built from a stage's tables, and what the stage remembers, kept from plan to plan.
class TableCache {
 public:
  /// What `make` gave for the same key and type, in this plan or the last. The key is an identity from the
  /// plan.
  template <class Make>
  auto& get(const std::shared_ptr<const void>& key, const Make& make) {
    using Made = decltype(make());
    Entry& entry = entries_[{key, typeid(Made)}];
    if (!entry.value) entry.value = std::make_shared<Made>(make());
    entry.used = true;
    return *static_cast<Made*>(entry.value.get());
  }

  /// Drops what was not asked for since the last call.
  void sweep() {
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      const bool used = entry->second.used;
      entry->second.used = false;
      entry = used ? std::next(entry) : entries_.erase(entry);
    }
  }

 private:
  struct Entry {
    std::shared_ptr<void> value;
    bool used = false;
  };

  std::map<std::pair<std::shared_ptr<const void>, std::type_index>, Entry> entries_;
};

}  // namespace halotone
