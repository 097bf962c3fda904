#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <typeindex>
#include <utility>
#include <vector>

#include "kernels/chain/owner.hpp"
#include "kernels/image/image.hpp"

namespace halotone {

/// A backend's memory for passes: here the host's. Each owner has a shelf of it, which lasts from plan to
/// plan. A pass that is prepared again is given the same blocks in the same order, so a new value allocates
/// nothing.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// Runs `prepare` on that owner's shelf. Outside any, every request gets new memory that lasts as the store
  /// does.
  template <class Prepare>
  auto within(const Owner& owner, const Prepare& prepare) {
    const Visit visit(*this, owner, shelves_[{owner, typeid(void)}]);
    return prepare();
  }

  /// It holds whatever was last written to it.
  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(next_block(shelf_->scratch, count * sizeof(T)).memory.get());
  }

  ImageView image(Layout layout) { return view_of(allocate<std::uint8_t>(layout.bytes()), layout); }

  /// A copy that passes can read. Values that are there already are not sent again.
  template <class T>
  const T* upload(const T* values, std::size_t count = 1) {
    return static_cast<const T*>(
        upload_bytes({reinterpret_cast<const std::uint8_t*>(values), count * sizeof(T)}));
  }

  /// What `make` last gave for this owner, at this place in the code, if that was for equal inputs. Otherwise
  /// it is made again, in the memory that it had.
  template <class Inputs, class Make>
  auto& keep(const Owner& owner, const Inputs& inputs, const Make& make) {
    using Kept = std::optional<std::pair<Inputs, decltype(make())>>;
    Shelf& shelf = shelves_[{owner, typeid(Make)}];
    if (!shelf.kept) shelf.kept = std::make_shared<Kept>();
    Kept& kept = *static_cast<Kept*>(shelf.kept.get());
    if (!kept || !(kept->first == inputs)) {
      kept.reset();
      const Visit visit(*this, owner, shelf);
      kept.emplace(inputs, make());
    }
    return kept->second;
  }

  /// The same, for the owner whose pass is being prepared.
  template <class Inputs, class Make>
  auto& keep(const Inputs& inputs, const Make& make) {
    return keep(owner(), inputs, make);
  }

  [[nodiscard]] Owner owner() const { return owner_; }

  /// Frees every other owner's shelves.
  void keep_only(std::span<const Owner> owners);

  void drop(const Owner& owner) { shelves_.erase({owner, typeid(void)}); }

  /// How often it has asked for memory.
  [[nodiscard]] int allocations() const { return allocations_; }

 protected:
  /// Zeroed.
  virtual std::shared_ptr<void> new_block(std::size_t bytes);
  virtual void write(void* block, std::span<const std::uint8_t> bytes);

 private:
  struct Block {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
    std::vector<std::uint8_t> uploaded;
  };

  struct Blocks {
    std::vector<Block> all;
    std::size_t next = 0;
  };

  struct Shelf {
    Blocks scratch, tables;
    std::shared_ptr<void> kept;
  };

  class Visit {
   public:
    Visit(Store& store, const Owner& owner, Shelf& shelf)
        : store_(store),
          owner_(std::exchange(store.owner_, owner)),
          shelf_(std::exchange(store.shelf_, &shelf)) {
      shelf.scratch.next = shelf.tables.next = 0;
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
      store_.owner_ = owner_;
      store_.shelf_ = shelf_;
    }

   private:
    Store& store_;
    Owner owner_;
    Shelf* shelf_;
  };

  Block& next_block(Blocks& blocks, std::size_t bytes);
  const void* upload_bytes(std::span<const std::uint8_t> bytes);

  std::map<std::pair<Owner, std::type_index>, Shelf> shelves_;
  Shelf common_;
  Shelf* shelf_ = &common_;
  Owner owner_;
  int allocations_ = 0;
};

}  // namespace halotone
