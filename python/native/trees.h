// Trees of lists, tuples and dicts, as flat lists of arrays.
#pragma once

#include "python/native/binding.h"

namespace tandem::python {

/// A tree's leaves, and all else about it.
struct FlatTree {
  /// Plain ints and floats are leaves if `numbersAreLeaves`, and traced numbers always are. So is any array of another
  /// library, which becomes one of ours.
  FlatTree(nb::handle tree, bool numbersAreLeaves);

  /// Equal for trees that differ only in their leaves. It can be hashed if the other objects in the tree can.
  nb::tuple form() const { return nb::tuple(form_); }

  Arrays arrays;
  std::vector<nb::object> leaves;
  /// The first that is not the CPU, if there is any array.
  std::optional<int> device;

 private:
  void add(nb::handle tree);

  bool numbersAreLeaves_;
  nb::list form_;
};

/// Returns the tree of this form. `leaf` gets the number of each leaf, and its device, or nothing for a number.
nb::object treeOf(const nb::tuple& form, const std::function<nb::object(size_t, std::optional<int>)>& leaf);

}  // namespace tandem::python
