#include "interop/obs/workshop.hpp"

#include "interop/obs/route.hpp"

namespace halotone::obs {
namespace {

Built build(const Order& order) {
  try {
    auto look = std::make_unique<plugin::Look>(
        order.recipe, halotone_options{sizeof(halotone_options), HALOTONE_BACKEND_AUTO, order.gpu});
    std::vector<std::uint8_t> blank(std::size_t{4} * order.width * order.height);
    const halotone_image image = plugin::packed_image(HALOTONE_BGRA, static_cast<int>(order.width),
                                                      static_cast<int>(order.height), blank.data());
    // The second frame is late enough for an automatic palette to be checked.
    for (const double time : {0, 1}) look->run(image, image, time);
    look->reset();
    const Hidden hidden{look->has_param("fill"), look->chain().find("mask=faces") != std::string::npos};
    return {order, std::move(look), hidden};
  } catch (const std::exception& error) {
    return {.order = order, .error = error.what()};
  }
}

}  // namespace

Workshop::Workshop() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Workshop::order(Order order) {
  const std::scoped_lock lock(mutex_);
  order_ = std::move(order);
  changed_.notify_one();
}

std::optional<Built> Workshop::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(built_, std::nullopt);
}

void Workshop::discard(std::unique_ptr<plugin::Look> look) {
  const std::scoped_lock lock(mutex_);
  scrap_.push_back(std::move(look));
  changed_.notify_one();
}

void Workshop::work(const std::stop_token& stop) {
  wake_cuda();
  awake_ = true;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return order_ || !scrap_.empty(); }) && !stop.stop_requested()) {
    const std::optional<Order> order = std::exchange(order_, std::nullopt);
    auto scrap = std::exchange(scrap_, {});
    lock.unlock();
    scrap.clear();
    std::optional<Built> built = order ? std::optional(build(*order)) : std::nullopt;
    lock.lock();
    if (built && built_) scrap_.push_back(std::move(built_->look));
    if (built) built_ = std::move(built);
  }
}

}  // namespace halotone::obs
