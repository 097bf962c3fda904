#include "kernels/chain/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {

Registry::Registry(std::vector<Filter> filters) {
  for (Filter& filter : filters) add(std::move(filter));
}

const Filter& Registry::add(Filter filter) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(filters_, filter.name, &Filter::name) != filters_.end())
    throw Error(fmt::format("there is a filter '{}' already. Choose another name.", excerpt(filter.name)));
  filter.rank = static_cast<int>(filters_.size());
  return filters_.emplace_back(std::move(filter));
}

const Filter& Registry::find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(filters_, name, &Filter::name);
  if (found != filters_.end()) return *found;
  throw UsageError(fmt::format("there is no filter '{}'. The filters are {}.", excerpt(name),
                               join(filters_, ", ", &Filter::name)));
}

const Filter* Registry::reserving(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  for (const Filter& filter : filters_) {
    for (const Param& param : filter.params) {
      if (param.kind == Param::Kind::Layer && std::ranges::count(param.choices, name) > 0) return &filter;
    }
  }
  return nullptr;
}

std::vector<std::reference_wrapper<const Filter>> Registry::filters() const {
  const std::scoped_lock lock(mutex_);
  return {filters_.begin(), filters_.end()};
}

Registry& registry() {
  static Registry own(built_in_filters());
  return own;
}

Stage built_in_stage(std::string_view filter) { return make_stage(registry().find(filter), Resources()); }

NamedPicture Resources::picture(std::string_view path) const {
  throw UsageError(fmt::format("there is no picture '{}' here.", excerpt(path)));
}

const Registry& Resources::filters() const { return registry(); }

}  // namespace halotone
