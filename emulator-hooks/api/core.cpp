#include "emulator-hooks/api/boundary.hpp"
#include "emulator-hooks/default_floats.hpp"
#include "emulator-hooks/lookup/indices.hpp"
#include "gcn/isa/register_map.hpp"

#include <spirv/unified1/spirv.h>

using namespace gcnspv;

const char* gcnspv_version() {
  return GCNSPV_VERSION;
}

gcnspv_result gcnspv_translator_create(const gcnspv_translator_info* info,
                                       gcnspv_translator** translator, gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(translator, "translator") = nullptr;
    const TranslatorRequest request(info);
    given(request.info.profile, "profile");
    auto owned = std::make_unique<lookup::Translator>(request.settingsFor(*request.profile),
                                                      request.hooks());
    *translator = new gcnspv_translator{HostMemory(request.info), request.info.flags, owned.get(),
                                        std::move(owned)};
  });
}

void gcnspv_translator_destroy(gcnspv_translator* translator) {
  if (translator != nullptr && translator->owned) {
    delete translator;
  }
}

void gcnspv_invalidate(gcnspv_translator* translator, uint64_t address, uint64_t bytes) {
  if (translator != nullptr) {
    translator->translator->invalidate(address, bytes);
  }
}

gcnspv_result gcnspv_trim(gcnspv_translator* translator, uint64_t budget, uint32_t kept_frames,
                          gcnspv_error* error) {
  return atBoundary(error, [&] {
    const DefaultFloats floats; // The driver destroys pipelines on this thread.
    given(translator, "translator").translator->trim(budget, kept_frames);
  });
}

gcnspv_result gcnspv_replace_shader(gcnspv_translator* translator, gcnspv_hash key,
                                    const uint32_t* spirv, size_t spirv_words,
                                    gcnspv_error* error) {
  return atBoundary(error, [&] {
    const std::span<const u32> words = givenArray(spirv, spirv_words, "spirv");
    if (constexpr std::size_t headerWords = 5;
        !words.empty() && (words.size() < headerWords || words[0] != SpvMagicNumber)) {
      fail(ErrorCode::BadInput, "`spirv` is not SPIR-V: it lacks the header");
    }
    given(translator, "translator").translator->replace({key.low, key.high}, words);
  });
}

uint64_t gcnspv_count(const gcnspv_translator* translator, gcnspv_counter counter) {
  if (translator == nullptr) {
    return 0;
  }
  switch (lookup::Translator& counted = *translator->translator; counter) {
    // clang-format off
  case GCNSPV_COUNT_TRANSLATED: return counted.translatedCount();
  case GCNSPV_COUNT_LOADED:     return counted.loadedCount();
  case GCNSPV_COUNT_REFUSED:    return counted.refusedCount();
  case GCNSPV_COUNT_BYTES:      return counted.budget().bytes;
  default:                      return 0;
    // clang-format on
  }
}

gcnspv_result gcnspv_context_create(gcnspv_translator* translator, gcnspv_context** context,
                                    gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(context, "context") = nullptr;
    given(translator, "translator");
    *context = new gcnspv_context(*translator->translator, translator->memory);
    (*context)->registers.neo = (translator->flags & GCNSPV_NEO_MODE) != 0 ? 1 : 0;
  });
}

void gcnspv_context_destroy(gcnspv_context* context) {
  delete context;
}

void gcnspv_set_registers(gcnspv_context* context, uint32_t first_number, const uint32_t* values,
                          size_t count) {
  if (context != nullptr && values != nullptr) {
    gcn::setRegisters(context->registers, first_number, {values, count});
  }
}

gcnspv_result gcnspv_lookup(gcnspv_context* context, uint32_t flags, const gcnspv_work** work,
                            gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(work, "work") = nullptr;
    requireKnownFlags(flags, GCNSPV_LOOKUP_LAST_PROVOKING_VERTEX, "lookup");
    *work = given(context, "context")
                .lookUp((flags & GCNSPV_LOOKUP_DRAW) != 0, (flags & GCNSPV_LOOKUP_GENERIC) != 0,
                        (flags & GCNSPV_LOOKUP_LAST_PROVOKING_VERTEX) != 0);
    return *work != nullptr ? GCNSPV_SUCCESS : report(context->refusal(), error);
  });
}

gcnspv_result gcnspv_rewrite_indices(const gcnspv_work* work, const gcnspv_indices* indices,
                                     uint32_t* into, size_t* count, gcnspv_error* error) {
  return atBoundary(error, [&] {
    std::size_t& room = given(count, "count");
    room = lookup::rewriteIndices(given(work, "work"), imported(indices, "indices"),
                                  {into, into != nullptr ? room : 0});
  });
}

gcnspv_result gcnspv_lookup_stage(gcnspv_context* context, gcnspv_stage stage, uint32_t flags,
                                  const gcnspv_bound_stage** bound, gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(bound, "bound") = nullptr;
    requireKnownFlags(flags, GCNSPV_LOOKUP_LAST_PROVOKING_VERTEX, "lookup");
    *bound = given(context, "context")
                 .lookUp(lookup::importStage(stage), (flags & GCNSPV_LOOKUP_GENERIC) != 0);
    return *bound != nullptr ? GCNSPV_SUCCESS : report(context->refusal(), error);
  });
}

gcnspv_result gcnspv_list_reads(gcnspv_context* context, const gcnspv_range** reads, size_t* count,
                                gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(reads, "reads") = nullptr;
    given(count, "count") = 0;
    const std::span<const gcnspv_range> listed = given(context, "context").listReads();
    *reads = listed.data();
    *count = listed.size();
  });
}
