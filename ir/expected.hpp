#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <variant>

namespace gcnspv {

/// A value or the error that took its place. Its members are named as those of C++23's
/// std::expected. Reading the one that it does not hold throws.
template <typename T, typename E>
class Expected {
  using Value = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

public:
  Expected() = default;
  Expected(E error) : held_(std::in_place_index<1>, std::move(error)) {}
  template <std::convertible_to<Value> From = Value>
  Expected(From&& value) : held_(std::in_place_index<0>, std::forward<From>(value)) {}

  bool has_value() const { return held_.index() == 0; }
  explicit operator bool() const { return has_value(); }

  Value* operator->() { return &std::get<0>(held_); }
  const Value* operator->() const { return &std::get<0>(held_); }
  Value& operator*() & { return std::get<0>(held_); }
  const Value& operator*() const& { return std::get<0>(held_); }
  Value&& operator*() && { return std::move(std::get<0>(held_)); }
  Value& value() & { return **this; }
  const Value& value() const& { return **this; }
  Value&& value() && { return std::move(**this); }
  E& error() { return std::get<1>(held_); }
  const E& error() const { return std::get<1>(held_); }

  Value value_or(const Value& other) const { return has_value() ? **this : other; }

  /// What `next` makes of the value, or else the error.
  template <typename Next>
  auto and_then(Next&& next) const& -> std::invoke_result_t<Next, const Value&> {
    if (!has_value()) {
      return error();
    }
    return next(**this);
  }
  template <typename Next>
  auto and_then(Next&& next) && -> std::invoke_result_t<Next, Value> {
    if (!has_value()) {
      return std::move(error());
    }
    return next(std::move(**this));
  }

private:
  std::variant<Value, E> held_;
};

} // namespace gcnspv
