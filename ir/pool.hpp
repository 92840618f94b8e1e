#pragma once

#include "ir/recycler.hpp"

#include <algorithm>
#include <utility>

namespace gcnspv {

/// A growing array of plain values that hands out its spare room, so that a whole instruction is
/// written after one check. With vectors in its place, the module and the SPIR-V writer add 14% to
/// the translation of engines' shaders.
template <typename T>
class Pool {
public:
  Pool() = default;
  Pool(const Pool& other) {
    std::copy(other.begin(), other.end(), room(other.size()));
    commit(other.size());
  }
  Pool(Pool&& other) noexcept { swap(other); }
  Pool& operator=(Pool other) noexcept {
    swap(other);
    return *this;
  }
  ~Pool() {
    if (begin_ != nullptr) {
      recycler::release(begin_, capacity_ * sizeof(T));
    }
  }

  T& operator[](std::size_t index) { return begin_[index]; }
  const T& operator[](std::size_t index) const { return begin_[index]; }
  const T* begin() const { return begin_; }
  const T* end() const { return begin_ + size_; }
  std::size_t size() const { return size_; }

  bool hasRoom(std::size_t count) const { return size_ + count <= capacity_; }
  /// Space for `count` more items, to be filled and then counted by `commit`.
  T* room(std::size_t count) {
    if (!hasRoom(count)) [[unlikely]] {
      grow(2 * size_ + count + 64);
    }
    return begin_ + size_;
  }
  void commit(std::size_t count) { size_ += count; }

private:
  [[gnu::noinline]] void grow(std::size_t capacity) {
    Pool larger;
    larger.begin_ = static_cast<T*>(recycler::allocate(capacity * sizeof(T)));
    larger.size_ = size_;
    larger.capacity_ = capacity;
    std::copy_n(begin_, size_, larger.begin_);
    swap(larger);
  }

  void swap(Pool& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* begin_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

} // namespace gcnspv
