// The tables of a Fourier transform of one length, and their cache.
#pragma once

#include <memory>
#include <vector>

#include "ops/helpers/cpu/loops/fourier.h"

namespace tandem::internal {

/// Returns whether no prime factor is above kLargestRadix.
bool isSmooth(int64_t length);

struct FourierPlan {
  using Table = std::vector<std::byte>;

  /// Stockham's transform of the lines of a bundle.
  struct Stages {
    int64_t length = 0;
    std::vector<FourierPass> passes;
    Table twiddles;
  };

  struct Key {
    DataType type;
    /// In complex numbers.
    int64_t length;
    /// They are the pairs of a real line.
    bool isReal;
    /// The lanes hold parts of one line, and not a line each.
    bool isFourStep;

    friend bool operator==(const Key&, const Key&) = default;
  };

  /// Any number of threads may share a plan. The latest are kept, up to 64 and 256 MiB.
  static std::shared_ptr<const FourierPlan> of(const Key& key);

  explicit FourierPlan(const Key& given);
  int64_t bytes() const;

  Key key;
  /// What is really transformed: the length, or with Bluestein's method that of the convolution.
  int64_t padded;
  /// The four-step form sees a line as a matrix. It transforms the columns, and then the rows. Otherwise there are no
  /// rows.
  Stages columns;
  Stages rows;
  /// The twiddle factor between the steps is the product of one for each kMostLines columns, and one for each of those.
  Table ofBundles;
  Table ofLanes;
  /// Bluestein's method multiplies by the chirp before and after a convolution, whose filter has this spectrum.
  Table chirp;
  Table filter;
  /// For FourierKernels::untangle.
  Table untangling;
};

}  // namespace tandem::internal
