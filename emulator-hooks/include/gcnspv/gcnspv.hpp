/// The C API with owning handles, and errors as exceptions. It needs C++20.
#pragma once

#include <gcnspv/gcnspv.h>

#include <array>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

namespace gcnspv {
inline namespace api {

class Exception : public std::runtime_error {
public:
  explicit Exception(const gcnspv_error& cause) : runtime_error(cause.message), error(cause) {}

  gcnspv_error error;
};

/// A struct of the API, zeroed and with its size set.
template <typename Struct>
Struct sized() {
  Struct value{};
  value.size = sizeof value;
  return value;
}

/// Calls a function of the C API whose last argument is the error, and throws that.
template <typename Function, typename... Arguments>
gcnspv_result checked(Function function, Arguments... arguments) {
  gcnspv_error error;
  const gcnspv_result result = function(arguments..., &error);
  if (result < 0) {
    throw Exception(error);
  }
  return result;
}

template <typename Object, void (*destroy)(Object*)>
class Handle {
public:
  Object* get() const { return object_.get(); }

protected:
  template <typename Create, typename... Arguments>
  explicit Handle(Create create, Arguments... arguments) {
    Object* object = nullptr;
    checked(create, arguments..., &object);
    object_.reset(object);
  }

private:
  struct Destroy {
    void operator()(Object* object) const { destroy(object); }
  };

  std::unique_ptr<Object, Destroy> object_;
};

inline std::vector<uint32_t> rewriteIndices(const gcnspv_work& work,
                                            const gcnspv_indices& indices) {
  size_t count = 0;
  checked(gcnspv_rewrite_indices, &work, &indices, nullptr, &count);
  std::vector<uint32_t> rewritten(count);
  checked(gcnspv_rewrite_indices, &work, &indices, rewritten.data(), &count);
  return rewritten;
}

class Translator : public Handle<gcnspv_translator, gcnspv_translator_destroy> {
public:
  explicit Translator(const gcnspv_translator_info& info)
      : Handle(gcnspv_translator_create, &info) {}

  void invalidate(uint64_t address, uint64_t bytes) { gcnspv_invalidate(get(), address, bytes); }
  uint64_t count(gcnspv_counter counter) const { return gcnspv_count(get(), counter); }
  void trim(uint64_t budget, uint32_t keptFrames) {
    checked(gcnspv_trim, get(), budget, keptFrames);
  }
  /// No words restore it.
  void replaceShader(const gcnspv_hash& key, std::span<const uint32_t> spirv) {
    checked(gcnspv_replace_shader, get(), key, spirv.data(), spirv.size());
  }
};

class Context : public Handle<gcnspv_context, gcnspv_context_destroy> {
public:
  explicit Context(gcnspv_translator* translator) : Handle(gcnspv_context_create, translator) {}
  explicit Context(Translator& translator) : Context(translator.get()) {}

  void setRegisters(uint32_t firstNumber, std::span<const uint32_t> values) {
    gcnspv_set_registers(get(), firstNumber, values.data(), values.size());
  }
  void setRegister(uint32_t number, uint32_t value) { setRegisters(number, {&value, 1}); }
  void setIndirect(const gcnspv_indirect* indirect) {
    checked(gcnspv_set_indirect, get(), indirect);
  }
  void setDeviceLoads(const gcnspv_device_loads* loads) {
    checked(gcnspv_set_device_loads, get(), loads);
  }

  const gcnspv_work& lookup(uint32_t flags) {
    const gcnspv_work* work = nullptr;
    checked(gcnspv_lookup, get(), flags, &work);
    return *work;
  }

  const gcnspv_bound_stage& lookupStage(gcnspv_stage stage, uint32_t flags = 0) {
    const gcnspv_bound_stage* bound = nullptr;
    checked(gcnspv_lookup_stage, get(), stage, flags, &bound);
    return *bound;
  }

  std::span<const gcnspv_range> listReads() {
    const gcnspv_range* reads = nullptr;
    size_t count = 0;
    checked(gcnspv_list_reads, get(), &reads, &count);
    return {reads, count};
  }
};

/// Leaves the report all zeros.
inline std::vector<gcnspv_page> takePages(uint32_t* report) {
  std::vector<gcnspv_page> pages;
  size_t count = 0;
  while (count == pages.size()) {
    pages.resize(2 * count + 64);
    count += gcnspv_take_pages(report, &pages[count], pages.size() - count);
  }
  pages.resize(count);
  return pages;
}

inline gcnspv_transfer findTransfer(const gcnspv_bound_stage& stage,
                                    const std::array<uint32_t, 3>& workgroups) {
  auto transfer = sized<gcnspv_transfer>();
  checked(gcnspv_find_transfer, &stage, workgroups.data(), &transfer);
  return transfer;
}

struct HeapMisses {
  std::vector<gcnspv_heap_entry> entries;
  bool isAnyMissing = false; ///< Some work's result was wrong.
};

inline HeapMisses takeMisses(gcnspv_translator* translator, std::span<std::byte> report) {
  size_t count = report.size() / GCNSPV_HEAP_MISS_BYTES * 2;
  HeapMisses misses{std::vector<gcnspv_heap_entry>(count)};
  misses.isAnyMissing = checked(gcnspv_heap_take_misses, translator, report.data(), report.size(),
                                misses.entries.data(), &count) == GCNSPV_NOT_READY;
  misses.entries.resize(count);
  return misses;
}

} // namespace api
} // namespace gcnspv
