#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "kernels/chain/filter.hpp"

namespace halotone {

/// Owns filters. One never moves or goes once it is added, so stages point at theirs. Safe on any thread.
class Registry {
 public:
  explicit Registry(std::vector<Filter> filters = {});

  /// It comes last in the usual order. Throws if the name is taken.
  const Filter& add(Filter filter);

  /// Throws, listing the names that exist, for one that does not.
  [[nodiscard]] const Filter& find(std::string_view name) const;

  /// A filter with a layer parameter that has a meaning of its own for that name, or null.
  [[nodiscard]] const Filter* reserving(std::string_view name) const;

  /// In the order in which they are usually chained.
  [[nodiscard]] std::vector<std::reference_wrapper<const Filter>> filters() const;

 private:
  mutable std::mutex mutex_;
  std::deque<Filter> filters_;
};

/// Those of kernels/filters, in their usual order.
std::vector<Filter> built_in_filters();

/// The program's own, which starts with the built-in filters.
Registry& registry();

/// A stage of a built-in filter that takes no file, with its defaults.
Stage built_in_stage(std::string_view filter);

}  // namespace halotone
