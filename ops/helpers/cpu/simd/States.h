#pragma once

#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {

/// The states of a reducer, with each slot in a plane of its own so that loops over them vectorise.
template <class R>
struct States {
  using State = typename R::State;

  typename R::Slot* first;
  int64_t plane;

  TND_INLINE States from(int64_t i) const { return {first + i, plane}; }

  TND_INLINE State get(int64_t i) const {
    State state{first[i], 0, 0};
    if constexpr (R::kSlots > 1) state.b = first[plane + i];
    if constexpr (R::kSlots > 2) state.c = first[2 * plane + i];
    return state;
  }

  TND_INLINE void set(int64_t i, State state) const {
    first[i] = state.a;
    if constexpr (R::kSlots > 1) first[plane + i] = state.b;
    if constexpr (R::kSlots > 2) first[2 * plane + i] = state.c;
  }

  TND_INLINE void start(int64_t count) const {
    TND_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) set(i, R::start());
  }

  TND_INLINE void merge(States others, int64_t count) const {
    TND_INDEPENDENT_ROLLED
    for (int64_t i = 0; i < count; ++i) {
      State state = get(i);
      R::merge(state, others.get(i));
      set(i, state);
    }
  }
};

}  // namespace tandem::internal::TND_TARGET
